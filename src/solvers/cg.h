// Mixed-precision conjugate gradients with reliable updates.
#pragma once

#include "dirac/schur.h"
#include "solvers/solve.h"

namespace trefoil {

// A `rounded` solution is right but for rounding noise, which moves its residual far more than its error. So
// CG then smooths the residual (cg_iteration.h), which takes about half the iterations.
enum class CgStart { from_zero, from_guess, from_rounded };

// residual = b - (Q Q^+ + shift) x, in double precision. Returns its norm.
double shifted_residual(Spinor& residual, const SchurOperator& q, double shift, const Spinor& b,
                        const Spinor& x);

// Solves (Q Q^+ + shift) x = b, and ends on the true residual in double precision. A solve that fails in a
// lower precision is tried again in double; one that fails there throws a NumericalError.
void conjugate_gradient(const SchurOperator& q, double shift, const Spinor& b, Spinor& x, CgStart start,
                        const SolveGoal& goal, SolverWork& work);

}  // namespace trefoil
