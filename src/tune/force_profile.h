// What is measured of a candidate monomial. F is its force and H the Hessian of its action.
#pragma once

#include <array>

namespace trefoil::tune {

// In seconds, by one solver. Both are 0 where that solver is no choice.
struct SolveCost {
  double force = 0;
  double action = 0;  // heat bath and final action
};

struct ForceProfile {
  // Variances of the first three time derivatives of the power p.F at a site, summed over the sites.
  std::array<double, 3> power_moments{};
  double force_squared = 0;      // F.F
  double curvature = 0;          // F.HF
  double curvature_squared = 0;  // HF.HF
  double hessian_squared = 0;    // the mean square of H's eigenvalues
  double stiffness = 0;          // the largest eigenvalue seen
  double mean_part = 0;  // of F: its component along the fermion force averaged over the pseudofermions

  double force_rest = 0;  // seconds, for a force that needs no solve
  SolveCost cg{};
  SolveCost multigrid{};
  double cg_iterations = 0;  // of a force
  double error = 0;          // the norm of the force's error, over the candidate's tolerance
  double noise = 0;          // what that error adds to var(dH), at the chosen tolerance
  // Of the two solves in a force-gradient kick, one is looser and the other may start from it. That saves
  // this share of one solve.
  double probe_saving = 0.5;
  bool is_estimate = false;  // from its neighbours in the family
};

// Work that no monomial owns, in seconds.
struct SharedCosts {
  double drift = 0;
  double fermion_kick = 0;      // the clover term and the pass over its leaves, for all the forces of a kick
  double multigrid_setup = 0;   // once in a trajectory
  double multigrid_upkeep = 0;  // for each field of links
  // A batch of multigrid solves costs its dearest, and this share of each other one.
  double batch_share = 1;
};

}  // namespace trefoil::tune
