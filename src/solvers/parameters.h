#pragma once

#include <optional>
#include <vector>

#include "lattice/partition.h"
#include "lattice/precision.h"

namespace trefoil {

enum class SolverMethod { automatic, cg, multigrid };

struct SolverSettings {
  // Bounds on |r|/|b|, or on |r| if not `relative`. Not squared.
  double force_tolerance = 1e-8;
  double action_tolerance = 3e-11;
  bool relative = true;
  int max_iterations = 100000;
  SolverMethod method = SolverMethod::automatic;
  std::optional<Precision> precision;  // of the inner iterations; by default half on a GPU, double on a CPU
  bool shortcuts = true;               // false solves every system to the stated tolerance, from zero

  Precision inner_precision(bool gpu) const {
    return precision.value_or(gpu ? Precision::half : Precision::full);
  }
  bool operator==(const SolverSettings&) const = default;
};

// Empty lists follow from the lattice. One entry for each coarse level.
struct MultigridSettings {
  std::vector<Extents> blocks;
  std::vector<int> vectors;
  std::optional<double> coarse_mu_factor;
};

}  // namespace trefoil
