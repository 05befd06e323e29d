// (Q Q^+ + shift) x = b for several shifts, by polynomials whose coefficients do not depend on the links.
//
// Let t map an interval around the spectrum onto [-1, 1], h be half its width, and cosh(a) = -t(-shift). With
// the Chebyshev polynomials of the second kind U_k, and the last term halved,
//
//   x_n = 2 / (h cosh(n a))  sum over k < n of  (-1)^k cosh((n - k - 1) a) U_k(t(Q Q^+)) b
//
// is what n steps of Chebyshev's iteration give, with a residual of at most |b| / cosh(n a). All shifts share
// the U_k. A series in the polynomials of the first kind would have coefficients, and so a rounding error,
// larger by 1 / a. Nothing is summed over the lattice, and nothing is refined.
//
// That residual is as large in the many high modes as in the few low ones. In a high mode it changes sign
// within a few steps. So x is the mean of the x_m up to n, with the weights d_m cosh(m a), where d_m falls
// exponentially with n - m. The lowest modes then keep at most three times as much, and the others far less.
//
// So each x is a smooth function of the links, and a force made from it is reversible at any accuracy. Modes
// below the interval converge less. One above it diverges, and the solve is then repeated on a wider
// interval. That choice too depends on the present links alone, so the step stays reversible.
//
// Work space: that of multi-shift CG.
#pragma once

#include "solvers/multi_shift.h"

namespace trefoil {

// Each pole gets the least n at which it meets its bound. The last pole must have the smallest shift.
MultiShiftSolution shifted_polynomials(const SchurOperator& q, std::span<const Pole> poles,
                                       SpectralRange interval, const Spinor& b, const SolveGoal& goal,
                                       SolverWork& work);

}  // namespace trefoil
