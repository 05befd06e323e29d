// Finds a cheaper way to sample the same theory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/input.h"

namespace trefoil::tune {

struct Options {
  double acceptance = 0.85;
  double largest_ddh = 3e-3;        // a hundredth of the width of dH at that acceptance
  std::optional<double> budget;     // seconds
  std::optional<Extents> scale_to;  // a lattice to extrapolate to
};

struct Outcome {
  Input input;
  std::string summary;  // for the user
};

// Collective. `folder` is the run's, and is only read.
Outcome tune(const Input& input, const std::filesystem::path& folder, const Options& options);

}  // namespace trefoil::tune
