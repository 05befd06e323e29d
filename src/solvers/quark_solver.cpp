#include "solvers/quark_solver.h"

#include <cmath>

#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "solvers/cg.h"
#include "solvers/multigrid/multigrid.h"

namespace trefoil {

// It takes over where it is at least twice as fast, since it needs 40 % more memory (docs/multigrid.md).
// Without a twist the masses do not tell how light a quark is.
bool uses_multigrid(SolverMethod method, const DiracParameters& parameters, const Extents& lattice,
                    bool gpu) {
  constexpr double heaviest = 0.0012;
  constexpr std::int64_t fewest_sites = 1 << 17;
  if (method != SolverMethod::automatic) return method == SolverMethod::multigrid;
  return gpu && volume(lattice) >= fewest_sites && parameters.twist != 0 &&
         std::abs(parameters.twist + parameters.rho / 2) <= heaviest;
}

QuarkSolver::QuarkSolver(const GaugeField& links, const std::array<double, 4>& theta,
                         MultigridSettings multigrid)
    : fields_(std::make_unique<DiracFields>(links, theta)), multigrid_settings_(std::move(multigrid)) {}

QuarkSolver::~QuarkSolver() = default;

void QuarkSolver::begin(std::int64_t number) {
  number_ = number;
  if (multigrid_) multigrid_->begin(number);
}

multigrid::Multigrid& QuarkSolver::multigrid() {
  if (!multigrid_) {
    multigrid_ = std::make_unique<multigrid::Multigrid>(fields_->lattice(), multigrid_settings_);
    multigrid_->begin(number_);
  }
  return *multigrid_;
}

bool QuarkSolver::by_multigrid(const SchurOperator& q, const SolveGoal& goal) const {
  return uses_multigrid(goal.method, q.parameters(), fields_->lattice().partition().global, on_gpu());
}

NormalSolution QuarkSolver::solve_normal(const SchurOperator& q, const Spinor& b, const SolveGoal& goal,
                                         SolverWork& work, const NormalSolution* guess) {
  if (by_multigrid(q, goal)) {
    SolverWork both;
    // The first residual reaches x through two inverses, and has more of the low modes than CG's would.
    constexpr double first_share = 0.02;
    const double source_norm = std::sqrt(norm2(b));
    Spinor y = solve(q, b, goal.with_bound(first_share * goal.bound(source_norm)), both,
                     guess != nullptr ? &guess->y : nullptr);
    const double growth = source_norm > 0 ? std::sqrt(norm2(y)) / source_norm : 1;
    Spinor x = solve(q.adjoint(), y, goal.with_bound(growth * goal.bound(source_norm)), both,
                     guess != nullptr ? &guess->x : nullptr);
    work.iterations += both.iterations;
    work.add_solve(both.worst_residual);
    return {std::move(x), std::move(y)};
  }
  Spinor x = guess != nullptr ? guess->x.clone() : b.like();
  conjugate_gradient(q, 0, b, x, guess != nullptr ? CgStart::from_guess : CgStart::from_zero, goal, work);
  Spinor y = q.adjoint()(x);
  return {std::move(x), std::move(y)};
}

Spinor QuarkSolver::solve(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                          const Spinor* guess) {
  if (!by_multigrid(q, goal)) return solve_by_cg(q, b, goal, work, guess);
  Spinor y = guess != nullptr ? guess->clone() : b.like();
  if (guess == nullptr) y.clear();
  if (multigrid().solve(q, b, y, goal, work)) return y;
  return solve_by_cg(q, b, goal, work, &y);
}

Spinor QuarkSolver::solve_by_cg(const SchurOperator& q, const Spinor& b, SolveGoal goal, SolverWork& work,
                                const Spinor* guess) {
  goal.method = SolverMethod::cg;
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
                                   const SolveGoal& goal, SolverWork& work, const Spinor* guess) {
  if (by_multigrid(q, goal)) return norm2(solve(q, b, goal, work, guess));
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
