#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace trefoil {

// Values by trajectory number, which increases. Measurements may be sparse, and may have gaps.
struct History {
  std::vector<std::int64_t> trajectories;
  std::vector<double> values;

  void add(std::int64_t trajectory, double value);
  History from(std::int64_t first) const;
  std::size_t size() const { return values.size(); }
  bool empty() const { return values.empty(); }
};

std::vector<double> column_means(std::span<const std::vector<double>> samples);

}  // namespace trefoil
