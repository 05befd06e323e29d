#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace trefoil {

// Values by trajectory number, which increases. Measurements may be sparse, and may have gaps.
struct History {
  std::vector<std::int64_t> trajectories;
  std::vector<double> values;

  void add(std::int64_t trajectory, double value);
  History from(std::int64_t first) const;
  History part(std::size_t begin, std::size_t end) const;  // by position
  std::optional<double> at(std::int64_t trajectory) const;
  std::size_t size() const { return values.size(); }
  bool empty() const { return values.empty(); }
};

// The same for a row of numbers on each trajectory.
struct Samples {
  std::vector<std::int64_t> trajectories;
  std::vector<std::vector<double>> values;

  void add(std::int64_t trajectory, std::vector<double> row);
  Samples from(std::int64_t first) const;
  History column(std::size_t index) const;
  std::size_t size() const { return values.size(); }
  bool empty() const { return values.empty(); }
};

// Adds the trajectories that `series` lacks, and returns how many it had already.
std::size_t fill_from(History& series, const History& more);
std::size_t fill_from(Samples& series, const Samples& more);

std::vector<double> column_means(std::span<const std::vector<double>> samples);

}  // namespace trefoil
