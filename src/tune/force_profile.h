// What is measured of a candidate monomial. F is its force and H the Hessian of its action.
#pragma once

#include <array>

namespace trefoil::tune {

struct ForceProfile {
  // Variances of the first three time derivatives of the power p.F at a site, summed over the sites.
  std::array<double, 3> power_moments{};
  double force_squared = 0;      // F.F
  double curvature = 0;          // F.HF
  double curvature_squared = 0;  // HF.HF
  double hessian_squared = 0;    // the mean square of H's eigenvalues
  double stiffness = 0;          // the largest eigenvalue seen
  double mean_part = 0;  // of F: its component along the fermion force averaged over the pseudofermions

  // In seconds.
  double force_solve = 0;
  double force_rest = 0;
  double action = 0;  // heat bath and final action
};

// Work that no monomial owns, in seconds.
struct SharedCosts {
  double drift = 0;
  double fermion_kick = 0;  // the clover term and the pass over its leaves, for all the forces of a kick
};

}  // namespace trefoil::tune
