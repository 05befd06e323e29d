#include "solvers/quark_solver.h"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.h"
#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "profile/profile.h"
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

NormalSolution QuarkSolver::normal_inverse(const SchurOperator& q, const Spinor& b, const SolveGoal& goal,
                                           SolverWork& work, const NormalSolution* guess) {
  if (by_multigrid(q, goal)) {
    SolverWork both;
    // The first residual reaches x through two inverses, and has more of the low modes than CG's would.
    constexpr double first_share = 0.02;
    const double source_norm = std::sqrt(norm2(b));
    Spinor y = inverse(q, b, goal.with_bound(first_share * goal.bound(source_norm)), both,
                       guess != nullptr ? &guess->y : nullptr);
    const double growth = source_norm > 0 ? std::sqrt(norm2(y)) / source_norm : 1;
    Spinor x = inverse(q.adjoint(), y, goal.with_bound(growth * goal.bound(source_norm)), both,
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

Spinor QuarkSolver::inverse(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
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
  if (guess == nullptr) return normal_inverse(q, b, goal, work).y;
  Spinor remainder = q(*guess);
  combine(remainder, 1, b, -1, remainder);
  const double source_norm = std::sqrt(norm2(b));
  SolverWork inner;
  Spinor y = inverse(q, remainder, goal.with_bound(goal.bound(source_norm)), inner);
  work.iterations += inner.iterations;
  work.add_solve(source_norm > 0 ? inner.worst_residual * std::sqrt(norm2(remainder)) / source_norm : 0);
  add(y, 1, *guess);
  return y;
}

void QuarkSolver::run(const System& system, const Inverse& task) {
  task.then(inverse(system.q, task.source(), system.goal, *system.work, task.guess));
}

void QuarkSolver::run(const System& system, const NormalInverse& task) {
  NormalSolution solution = normal_inverse(system.q, task.source(), system.goal, *system.work, task.guess);
  task.then(std::move(solution));
}

// 2 Re(b^+ x) - |Q^+ x|^2 falls short by r^+ (Q Q^+)^-1 r, and no singular value of Q is below twist + rho.
void QuarkSolver::run(const System& system, const InverseNorm& task) {
  const SchurOperator& q = system.q;
  const SolveGoal& goal = system.goal;
  const Spinor b = task.source();
  if (task.error == 0 || by_multigrid(q, goal))
    return task.then(norm2(inverse(q, b, goal, *system.work, task.guess)));
  const DiracParameters& quark = q.parameters();
  const double least_singular_value = quark.twist * quark.rho >= 0 ? std::abs(quark.twist + quark.rho) : 0;
  const double bound =
      std::max(goal.bound(std::sqrt(norm2(b))), least_singular_value * std::sqrt(task.error));
  const auto [x, y] = normal_inverse(q, b, goal.with_bound(bound), *system.work);
  task.then(2 * dot(b, x).real() - norm2(y));
}

// Q psi_o = gamma_5 (b_o + H A_e^-1 b_e), and psi_e = A_e^-1 (b_e + H psi_o).
void QuarkSolver::run(const System& system, const FullInverse& task) {
  const SchurOperator& q = system.q;
  FullSpinor b = task.source();
  Spinor even = b.even.like();
  {
    Spinor zero = b.odd.like();
    zero.clear();
    multiply_by_gamma5(b.odd);
    q.apply_even(even, zero, &b.even);
    q.apply_odd(b.odd, zero, even, {.y = &b.odd, .weights = {.result = -1, .y = 1}});
  }
  Spinor odd = inverse(q, b.odd, system.goal, *system.work);
  q.apply_even(even, odd, &b.even);
  task.then({std::move(even), std::move(odd)});
}

void QuarkSolver::run(const System& system, const ShiftedInverses& task) {
  task.then(multi_shift(system.q, task.poles, *task.source, system.goal, *system.work));
}

void QuarkSolver::run(const System& system, const FunctionTimes& task) {
  task.then(apply_function(system.q, task.function, *task.source, system.goal, *system.work));
}

void QuarkSolver::run(const System& system, const QuadraticForm& task) {
  task.then(quadratic_form(system.q, task.function, *task.source, task.error, system.goal, *system.work));
}

void QuarkSolver::solve(std::span<const System> batch) {
  for (const System& system : batch) {
    as_monomial(system.monomial, *system.work, [&] {
      std::visit([&](const auto& task) { run(system, task); }, system.task);
      if (system.afterwards) system.afterwards();
    });
  }
}

Spinor QuarkSolver::solve(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                          const Spinor* guess) {
  std::optional<Spinor> result;
  solve(
      {q, goal, &work, Inverse{[&] { return b.clone(); }, [&](Spinor y) { result = std::move(y); }, guess}});
  return std::move(result.value());
}

NormalSolution QuarkSolver::solve_normal(const SchurOperator& q, const Spinor& b, const SolveGoal& goal,
                                         SolverWork& work) {
  std::optional<NormalSolution> result;
  solve({q, goal, &work,
         NormalInverse{[&] { return b.clone(); }, [&](NormalSolution s) { result = std::move(s); }}});
  return std::move(result.value());
}

void as_monomial(const std::string& name, SolverWork& work, const std::function<void()>& job) {
  if (name.empty()) return job();
  const profile::Scope scope(name);
  try {
    job();
  } catch (const NumericalError& failure) {
    throw NumericalError(fmt::format("monomial {}: {}", name, failure.what()));
  }
  work.seconds += scope.seconds();
}

}  // namespace trefoil
