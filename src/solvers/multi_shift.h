// Multi-shift CG.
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
  std::vector<Spinor> x;
  std::optional<SpectralRange> spectrum;  // none for a zero source
};

// Solves (Q Q^+ + shift) x = b for all poles in one Lanczos process, then refines each by CG until its true
// residual meets its bound. `goal` gives the precision and the limit on iterations.
MultiShiftSolution multi_shift(const SchurOperator& q, std::span<const Pole> poles, const Spinor& b,
                               const SolveGoal& goal, SolverWork& work);

}  // namespace trefoil
