// Finds a cheaper way to sample the same theory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/input.h"

namespace trefoil::tune {

// Seconds of work, the same on all ranks. On the CPU back end it leaves out the time lost to other processes.
double work_clock();
using Clock = double (*)();

struct Options {
  double acceptance = 0.85;
  double largest_ddh = 3e-3;        // a hundredth of the width of dH at that acceptance
  std::optional<double> budget;     // seconds
  std::optional<Extents> scale_to;  // a lattice to extrapolate to
  Clock clock = work_clock;
};

struct Outcome {
  Input input;
  std::string summary;  // for the user
};

// Collective. `folder` is the run's, and is only read.
Outcome tune(const Input& input, const std::filesystem::path& folder, const Options& options);

}  // namespace trefoil::tune
