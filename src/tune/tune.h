// Finds a cheaper way to sample the same theory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/input.h"
#include "run/stopping.h"

namespace trefoil::tune {

// Seconds of work, the same on all ranks. On the CPU back end it leaves out the time lost to other processes.
double work_clock();
using Clock = double (*)();

struct Options {
  double acceptance = 0.85;
  double largest_ddh = 3e-3;          // a hundredth of the width of dH at that acceptance
  std::optional<double> budget{};     // seconds, of all jobs together
  std::optional<Extents> scale_to{};  // a lattice to extrapolate to
  // It is kept. By default the state is in the run's folder, and only until the tuning is complete.
  std::optional<std::filesystem::path> state_file{};
  Clock clock = work_clock;
};

struct Outcome {
  Input input;
  std::string summary;  // for the user
};

// Collective. Of the run's `folder` only the checkpoint is read. Returns nothing if the job had to stop; the
// same call then goes on from the state file.
std::optional<Outcome> tune(const Input& input, const std::filesystem::path& folder, const Options& options,
                            StopConditions& stop);

}  // namespace trefoil::tune
