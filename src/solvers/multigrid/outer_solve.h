// GCR on the fine level, restarted from the true residual in double precision.
#pragma once

#include <functional>

#include "solvers/multigrid/hierarchy.h"

namespace trefoil::multigrid {

struct OuterResult {
  bool converged;
  int iterations;
  double first_norm;  // of the true residual
  double norm;
  double rate;  // iterations for each digit, in the last cycle between restarts
};

// Whether to go on at this rate, with so many digits left.
using Patience = std::function<bool(double rate, double digits)>;

// Improves x towards Q^-1 b. It gives up after `max_iterations`, or at a restart, for lack of patience.
OuterResult outer_solve(const SchurOperator& q, Hierarchy& hierarchy, const Spinor& b, Spinor& x,
                        double bound, int max_iterations, const Patience& patient);

}  // namespace trefoil::multigrid
