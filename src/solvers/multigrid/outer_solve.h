// GCR on the fine level for a batch, preconditioned by the cycle.
//
// It solves S x = gamma_5 b in single precision, and is restarted from the true residual in double precision
// when its directions are used up, or its residual has fallen as far as single precision can follow. The
// members restart, and leave, each in its own time. The host waits once in each cycle, for the norms of the
// residuals.
//
// Work space for each member: a residual, an input, and an image for each direction in single precision, and
// the directions in 16 bits, as the smoother leaves them.
#pragma once

#include <functional>

#include "solvers/multigrid/hierarchy.h"

namespace trefoil::multigrid {

// Improves x towards Q^-1 b.
struct OuterSolve {
  SchurOperator q;
  const Spinor* b;
  Spinor* x;
  double bound;
  int max_iterations;

  bool converged = false;
  int iterations = 0;
  double first_norm = 0;  // of the true residual
  double norm = 0;
  double rate = INFINITY;  // iterations for each digit, between the last two restarts
};

// Whether to go on at this rate, with so many digits left.
using Patience = std::function<bool(double rate, double digits)>;

// Collective. A member gives up at its `max_iterations`, and all do once one has lost patience at a restart.
// `coarse_steps` is for the first cycle, and is left as the next one would want it.
void outer_solve(std::span<OuterSolve> batch, Hierarchy& hierarchy, int& coarse_steps,
                 const Patience& patient);

std::size_t outer_solve_bytes(const Partition& partition, const Layout& layout, int width);

}  // namespace trefoil::multigrid
