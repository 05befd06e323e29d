// Multi-shift CG: (Q Q^+ + shift) x = b for several shifts, at the price of the smallest.
//
// A shift leaves the Krylov space of b as it is (Jegerlehner, hep-lat/9612014). So one Lanczos process
// Q Q^+ V = V T serves all, and x = |b| V (T + shift)^-1 e_0. With T + shift = L D L^T, each x and its search
// direction obey a two-term recurrence in the columns of V: they are a Follower (lanczos.h), and its
// coefficients and residual come from T alone (ShiftedRecurrence). Shifted residuals cannot be replaced by
// true ones as in CG, so the process runs in single precision, and CG then removes its rounding from each
// solution.
//
// Work space: for each shift a solution in double and a direction in single precision, and that of Lanczos.
// The directions and the process are gone before CG starts.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "dirac/schur.h"
#include "solvers/solve.h"

namespace trefoil {

struct Pole {
  double shift;
  double bound;  // on |r|
};

struct MultiShiftSolution {
  static MultiShiftSolution zeros_like(const Spinor& b, std::size_t poles);

  std::vector<Spinor> x;
  std::optional<SpectralRange> spectrum;  // none for a zero source
};

// Solves (Q Q^+ + shift) x = b for all poles in one Lanczos process, then refines each by CG until its true
// residual meets its bound. `goal` gives the precision and the limit on iterations.
MultiShiftSolution multi_shift(const SchurOperator& q, std::span<const Pole> poles, const Spinor& b,
                               const SolveGoal& goal, SolverWork& work);

}  // namespace trefoil
