// The constants of the method, from scans on an H100 and an H200 (docs/multigrid.md).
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

struct Tuning {
  Smoother fine{6, 0.5, 2.0};
  Smoother coarse{1, 0.1, 1.2};    // a second step saves GCR fewer steps than it costs
  Smoother coarsest{6, 0.5, 1.5};  // if it is too large to be inverted

  // GCR on the first coarse level takes the steps that brought this drop in the cycle before.
  double coarse_drop = 0.15;
  int first_coarse_steps = 6;
  int most_coarse_steps = 20;
  int deeper_steps = 4;  // on any level below it that is iterated

  double direct_mu_factor = 1;
  // A coarsest level that is iterated gets this twist, as far as factors within these bounds give it. With
  // less its solves fall short; with more the level above needs more of them.
  double iterated_twist = 0.005;
  double least_iterated_mu_factor = 4;
  double most_iterated_mu_factor = 40;
  // The twists of a batch share one coarsest inverse, and lie within this factor of each other.
  double widest_twist_ratio = 16;

  int restart = 12;            // directions of the outer GCR
  double restart_drop = 1e-4;  // beyond it, single precision parts from the true residual

  double relaxation_order = 0.75;
  int first_relaxations = 32;  // of the noise
  int first_improvements = 4;
  // From here on one more follows: inverse iteration has more low modes to tell apart.
  double sites_for_a_further_improvement = 1 << 23;
  int following_relaxations = 8;  // on each new field
  // Inverse iteration keeps the modes below its twist, so that must not be far under the lowest few. Their
  // spacing goes with the inverse volume.
  double improvement_twist = 0.0005;
  double improvement_twist_times_sites = 330;
  double largest_improvement_twist = 0.05;
  int improvement_steps = 10;  // of GCR on the first coarse level

  // Rates are outer iterations for each digit.
  double usual_rate = 3.3;
  double stalled_rate = 50;
  double refresh_cost = 35;  // in outer iterations
  int refreshes_in_a_solve = 3;
};

constexpr Tuning tuning;

}  // namespace trefoil::multigrid
