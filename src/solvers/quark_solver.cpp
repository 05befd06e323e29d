#include "solvers/quark_solver.h"

#include <cmath>

#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "solvers/cg.h"

namespace trefoil {

QuarkSolver::QuarkSolver(const GaugeField& links, const std::array<double, 4>& theta,
                         const MultigridSettings& /*multigrid*/)
    : fields_(std::make_unique<DiracFields>(links, theta)) {}

QuarkSolver::~QuarkSolver() = default;

void QuarkSolver::begin(std::int64_t /*number*/) {}

NormalSolution QuarkSolver::solve_normal(const SchurOperator& q, const Spinor& b, const SolveGoal& goal,
                                         SolverWork& work, const NormalSolution* guess) {
  Spinor x = guess != nullptr ? guess->x.clone() : b.like();
  conjugate_gradient(q, 0, b, x, guess != nullptr ? Start::from_guess : Start::from_zero, goal, work);
  Spinor y = q.adjoint()(x);
  return {std::move(x), std::move(y)};
}

Spinor QuarkSolver::solve(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                          const Spinor* guess) {
  if (guess == nullptr) return solve_normal(q, b, goal, work).y;
  Spinor remainder = q(*guess);
  combine(remainder, 1, b, -1, remainder);
  const double source_norm = std::sqrt(norm2(b));
  SolverWork inner;
  Spinor y = solve(q, remainder, goal.with_bound(goal.bound(source_norm)), inner);
  work.iterations += inner.iterations;
  work.add_solve(source_norm > 0 ? inner.worst_residual * std::sqrt(norm2(remainder)) / source_norm : 0);
  add(y, 1, *guess);
  return y;
}

// 2 Re(b^+ x) - |Q^+ x|^2 falls short by r^+ (Q Q^+)^-1 r, and no singular value of Q is below twist + rho.
double QuarkSolver::solution_norm2(const SchurOperator& q, const Spinor& b, double error,
                                   const SolveGoal& goal, SolverWork& work, const Spinor* /*guess*/) {
  const DiracParameters& quark = q.parameters();
  const double gap = quark.twist * quark.rho >= 0 ? std::abs(quark.twist + quark.rho) : 0;
  const double bound = std::max(goal.bound(std::sqrt(norm2(b))), gap * std::sqrt(error));
  const auto [x, y] = solve_normal(q, b, goal.with_bound(bound), work);
  return 2 * dot(b, x).real() - norm2(y);
}

// Q psi_o = gamma_5 (b_o + H A_e^-1 b_e), and psi_e = A_e^-1 (b_e + H psi_o).
FullSpinor QuarkSolver::solve_full(const DiracParameters& parameters, const FullSpinor& b,
                                   const SolveGoal& goal, SolverWork& work) {
  const SchurOperator q = schur(parameters);
  Spinor even = b.even.like();
  Spinor source = b.odd.clone();
  {
    Spinor zero = b.odd.like();
    zero.clear();
    multiply_by_gamma5(source);
    q.apply_even(even, zero, &b.even);
    q.apply_odd(source, zero, even, {.y = &source, .weights = {-1, 1, 0}});
  }
  Spinor odd = solve(q, source, goal, work);
  q.apply_even(even, odd, &b.even);
  return {std::move(even), std::move(odd)};
}

}  // namespace trefoil
