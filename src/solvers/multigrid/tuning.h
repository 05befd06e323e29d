// The constants of the method, from scans on an H200 (docs/multigrid.md).
#pragma once

#include <cmath>
#include <numbers>

namespace trefoil::multigrid {

// Steps of z += weight (r - S z), with the roots of a Chebyshev polynomial on [low, high].
struct Smoother {
  int steps;
  double low;
  double high;

  double weight(int step) const {
    const double x = std::cos(std::numbers::pi * (step + 0.5) / steps);
    return 2 / (high + low + (high - low) * x);
  }
};

// GCR on a coarse level stops at either limit.
struct CoarseStop {
  double drop;
  int iterations;
};

struct Tuning {
  Smoother fine{6, 0.5, 2.0};
  Smoother coarse{3, 0.5, 1.3};
  Smoother coarsest{6, 0.5, 1.5};
  CoarseStop coarse_stop{0.2, 16};
  CoarseStop coarsest_stop{0.2, 4};
  double direct_mu_factor = 2;
  // A coarsest level that is iterated gets this twist, as far as factors within these bounds give it. With
  // less its solves fall short; with more the level above needs more of them.
  double iterated_twist = 0.005;
  double least_iterated_mu_factor = 4;
  double most_iterated_mu_factor = 40;

  int restart = 12;            // directions of the outer GCR
  double restart_drop = 1e-4;  // beyond it, single precision parts from the true residual

  double relaxation_order = 0.75;
  int first_relaxations = 64;  // of the noise
  int first_improvements = 4;
  int following_relaxations = 16;  // on each new field
  double improvement_twist = 0.002;

  // Rates are outer iterations for each digit.
  double usual_rate = 3.3;
  double stalled_rate = 50;
  double refresh_cost = 35;  // in outer iterations
  int refreshes_in_a_solve = 3;
};

constexpr Tuning tuning;

}  // namespace trefoil::multigrid
