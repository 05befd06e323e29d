// Functions of Q Q^+ that are small on its spectrum, and its extreme eigenvalues, by Lanczos.
#pragma once

#include <functional>
#include <optional>

#include "dirac/schur.h"
#include "solvers/solve.h"

namespace trefoil {

struct SmallFunction {
  std::function<double(double)> f;  // analytic for positive arguments
  double size;                      // of |f| on the spectrum
};

// The error e that f v may have, where Re v^+ e matters far more than the rest.
struct Leeway {
  double along = 0;   // |Re v^+ e|
  double across = 0;  // |e|
};

template <class Value>
struct FunctionResult {
  Value value;
  SpectralRange spectrum;
};

// In both, the error is taken from the change between two Krylov spaces whose CG residuals are well apart.
// Single precision is used only where its rounding of so small a function stays within the goal. v is not
// zero.

// f(Q Q^+) v, to the goal's bound or within the leeway. It runs the process twice instead of storing its
// vectors, the second time only as far as they matter.
FunctionResult<Spinor> apply_function(const SchurOperator& q, const SmallFunction& function, const Spinor& v,
                                      const SolveGoal& goal, SolverWork& work, const Leeway& leeway = {});

// v^+ f(Q Q^+) v by Gauss quadrature, to within `error`.
FunctionResult<double> quadratic_form(const SchurOperator& q, const SmallFunction& function, const Spinor& v,
                                      double error, const SolveGoal& goal, SolverWork& work);

constexpr Precision spectrum_precision(std::int64_t sites) {
  return sites >= 1 << 16 ? Precision::single : Precision::full;
}

// Iterates from a random `start` until neither end has moved by more than `tolerance`, relatively, over the
// last eighth of the steps. `precision` is that of the lowest eigenvalue. From 16^4 sites on it is single by
// default, which halves the time and moves that eigenvalue by about 1e-5 of itself.
SpectralRange extreme_eigenvalues(const SchurOperator& q, const Spinor& start, double tolerance,
                                  SolverWork& work, std::optional<Precision> precision = std::nullopt);

}  // namespace trefoil
