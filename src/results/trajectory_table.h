// The trajectories of a chain, from output.data: ours or tmLQCD's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "results/history.h"

namespace trefoil {

struct TrajectoryRow {
  std::int64_t number = 0;
  double plaquette = 0;
  double dh = 0;
  std::vector<std::int64_t> iterations;  // for each monomial: heat bath and action, then force
  bool accepted = false;
  double seconds = 0;
  std::optional<double> rectangle;

  std::int64_t total_iterations() const;
};

struct TrajectoryTable {
  std::vector<TrajectoryRow> rows;  // by number, each once
  std::vector<std::string> notes;   // what was irregular about the file

  History history(const std::function<double(const TrajectoryRow&)>& column) const;
};

// `path` is a run's folder, or the file itself. Of rows with the same number, the last one counts.
// Stray and torn lines are left out, with a note. Throws an InputError if no row is left.
TrajectoryTable read_trajectories(const std::filesystem::path& path);

// The folder that a command's argument stands for.
std::filesystem::path run_folder(const std::filesystem::path& path);

// min(1, exp(-dH)); 0 if dH is not a number.
double acceptance_probability(double dh);

}  // namespace trefoil
