#include "results/history.h"

#include <algorithm>

namespace trefoil {

void History::add(std::int64_t trajectory, double value) {
  trajectories.push_back(trajectory);
  values.push_back(value);
}

History History::from(std::int64_t first) const {
  const auto skipped = std::ranges::lower_bound(trajectories, first) - trajectories.begin();
  return {{trajectories.begin() + skipped, trajectories.end()}, {values.begin() + skipped, values.end()}};
}

std::vector<double> column_means(std::span<const std::vector<double>> samples) {
  std::vector<double> means(samples.front().size());
  for (const auto& sample : samples) {
    for (std::size_t k = 0; k < means.size(); ++k) means[k] += sample[k];
  }
  for (double& mean : means) mean /= static_cast<double>(samples.size());
  return means;
}

}  // namespace trefoil
