#include "results/history.h"

#include <algorithm>

namespace trefoil {
namespace {

template <class Rows>
Rows rows_from(const Rows& rows, std::int64_t first) {
  const auto skipped = std::ranges::lower_bound(rows.trajectories, first) - rows.trajectories.begin();
  return {{rows.trajectories.begin() + skipped, rows.trajectories.end()},
          {rows.values.begin() + skipped, rows.values.end()}};
}

template <class Rows>
std::size_t fill_rows(Rows& rows, const Rows& more) {
  Rows all;
  std::size_t i = 0;
  for (std::size_t j = 0; j < more.size(); ++j) {
    for (; i < rows.size() && rows.trajectories[i] <= more.trajectories[j]; ++i) {
      all.add(rows.trajectories[i], rows.values[i]);
    }
    if (all.empty() || all.trajectories.back() != more.trajectories[j]) {
      all.add(more.trajectories[j], more.values[j]);
    }
  }
  for (; i < rows.size(); ++i) all.add(rows.trajectories[i], rows.values[i]);
  const std::size_t in_both = rows.size() + more.size() - all.size();
  rows = std::move(all);
  return in_both;
}

}  // namespace

void History::add(std::int64_t trajectory, double value) {
  trajectories.push_back(trajectory);
  values.push_back(value);
}

History History::from(std::int64_t first) const { return rows_from(*this, first); }

History History::part(std::size_t begin, std::size_t end) const {
  History part;
  for (std::size_t i = begin; i < end; ++i) part.add(trajectories[i], values[i]);
  return part;
}

std::optional<double> History::at(std::int64_t trajectory) const {
  const auto found = std::ranges::lower_bound(trajectories, trajectory);
  if (found == trajectories.end() || *found != trajectory) return std::nullopt;
  return values[found - trajectories.begin()];
}

void Samples::add(std::int64_t trajectory, std::vector<double> row) {
  trajectories.push_back(trajectory);
  values.push_back(std::move(row));
}

Samples Samples::from(std::int64_t first) const { return rows_from(*this, first); }

History Samples::column(std::size_t index) const {
  History history{trajectories, {}};
  for (const std::vector<double>& row : values) history.values.push_back(row.at(index));
  return history;
}

std::size_t fill_from(History& series, const History& more) { return fill_rows(series, more); }
std::size_t fill_from(Samples& series, const Samples& more) { return fill_rows(series, more); }

std::vector<double> column_means(std::span<const std::vector<double>> samples) {
  std::vector<double> means(samples.front().size());
  for (const auto& sample : samples) {
    for (std::size_t k = 0; k < means.size(); ++k) means[k] += sample[k];
  }
  for (double& mean : means) mean /= static_cast<double>(samples.size());
  return means;
}

}  // namespace trefoil
