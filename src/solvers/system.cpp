#include "solvers/system.h"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.h"
#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "solvers/cg.h"
#include "solvers/shifted_polynomials.h"

namespace trefoil {
namespace {

NormalSolution normal_by_cg(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                            const NormalSolution* guess = nullptr) {
  Spinor x = guess != nullptr ? guess->x.clone() : b.like();
  conjugate_gradient(q, 0, b, x, guess != nullptr ? CgStart::from_guess : CgStart::from_zero, goal, work);
  Spinor y = q.adjoint()(x);
  return {std::move(x), std::move(y)};
}

void run(const System& system, const Inverse& task) {
  task.then(inverse_by_cg(system.q, task.source(), system.goal, *system.work, task.guess));
}

void run(const System& system, const NormalInverse& task) {
  NormalSolution solution = normal_by_cg(system.q, task.source(), system.goal, *system.work, task.guess);
  task.then(std::move(solution));
}

// 2 Re(b^+ x) - |Q^+ x|^2 falls short by r^+ (Q Q^+)^-1 r.
void run(const System& system, const InverseNorm& task) {
  const SchurOperator& q = system.q;
  const SolveGoal& goal = system.goal;
  const Spinor b = task.source();
  if (task.error == 0) return task.then(norm2(inverse_by_cg(q, b, goal, *system.work, task.guess)));
  const double bound =
      std::max(goal.bound(std::sqrt(norm2(b))), least_singular_value(q.parameters()) * std::sqrt(task.error));
  const auto [x, y] = normal_by_cg(q, b, goal.with_bound(bound), *system.work);
  task.then(2 * dot(b, x).real() - norm2(y));
}

void run(const System& system, const FullInverse& task) {
  FullSpinor b = task.source();
  eliminate_even_sites(system.q, b);
  task.then(with_even_sites(system.q, inverse_by_cg(system.q, b.odd, system.goal, *system.work), b.even));
}

void run(const System& system, const ShiftedInverses& task) {
  task.then(task.polynomial ? shifted_polynomials(system.q, task.poles, *task.polynomial, *task.source,
                                                  system.goal, *system.work)
                            : multi_shift(system.q, task.poles, *task.source, system.goal, *system.work));
}

void run(const System& system, const FunctionTimes& task) {
  task.then(apply_function(system.q, task.function, *task.source, system.goal, *system.work, task.leeway));
}

void run(const System& system, const QuadraticForm& task) {
  task.then(quadratic_form(system.q, task.function, *task.source, task.error, system.goal, *system.work));
}

}  // namespace

void solve_alone(const System& system) {
  as_monomial(system.monomial, *system.work, [&] {
    std::visit([&](const auto& task) { run(system, task); }, system.task);
    if (system.afterwards) system.afterwards();
  });
}

Spinor inverse_by_cg(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
                     const Spinor* guess) {
  if (guess == nullptr) return normal_by_cg(q, b, goal, work).y;
  Spinor remainder = q(*guess);
  combine(remainder, 1, b, -1, remainder);
  const double source_norm = std::sqrt(norm2(b));
  SolverWork inner;
  Spinor y = normal_by_cg(q, remainder, goal.with_bound(goal.bound(source_norm)), inner).y;
  work.iterations += inner.iterations;
  work.add_solve(source_norm > 0 ? inner.worst_residual * std::sqrt(norm2(remainder)) / source_norm : 0);
  add(y, 1, *guess);
  return y;
}

void eliminate_even_sites(const SchurOperator& q, FullSpinor& b) {
  Spinor even = b.even.like();
  Spinor zero = b.odd.like();
  zero.clear();
  multiply_by_gamma5(b.odd);
  q.apply_even(even, zero, &b.even);
  q.apply_odd(b.odd, zero, even, {.y = &b.odd, .weights = {.result = -1, .y = 1}});
}

FullSpinor with_even_sites(const SchurOperator& q, Spinor odd, const Spinor& even_source) {
  Spinor even = even_source.like();
  q.apply_even(even, odd, &even_source);
  return {std::move(even), std::move(odd)};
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
