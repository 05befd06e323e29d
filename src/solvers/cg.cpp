#include "solvers/cg.h"

#include <cmath>
#include <limits>
#include <optional>

#include "base/errors.h"
#include "base/log.h"
#include "communication/sums.h"
#include "lattice/linear_algebra.h"
#include "solvers/cg_iteration.h"

namespace trefoil {
namespace {

// Reliable updates in a row that may pass without a new smallest residual.
constexpr int most_idle_updates = 8;

class CgSystem {
 public:
  CgSystem(const SchurOperator& q, double shift, const Spinor& b, double source_norm, const SolveGoal& goal,
           SolverWork& work)
      : q_(q),
        shift_(shift),
        b_(b),
        source_norm_(source_norm),
        goal_(goal),
        work_(work),
        residual_(b.like()) {}

  // Returns why it failed, if it did.
  std::optional<std::string> solve(Spinor& x, CgStart start, Precision precision) {
    if (start == CgStart::from_zero) x.clear();
    double norm = start == CgStart::from_zero ? source_norm_ : true_residual(x);
    const double bound = goal_.bound(source_norm_);
    SolveGoal inner_goal = goal_;
    inner_goal.precision = precision;
    std::optional<CgIteration> iteration;
    double smallest = norm;
    for (int idle_updates = 0; !(norm <= bound);) {
      if (!std::isfinite(norm)) return "the residual is not a number";
      if (idle_updates > 0 && norm <= rounding_floor(x)) {
        note_rounding_floor();
        break;
      }
      const int done = iteration ? iteration->iterations() : 0;
      if (idle_updates >= most_idle_updates || done >= goal_.max_iterations) {
        return fmt::format("|r|/|b| = {:.2e} after {} iterations, where {:.2e} is asked for",
                           norm / source_norm_, done, bound / source_norm_);
      }
      const bool first = !iteration;
      if (first) iteration.emplace(q_, shift_, x, inner_goal, norm, start == CgStart::from_rounded);
      iteration->run(first && start == CgStart::from_zero ? b_ : residual_, norm, bound);
      work_.iterations += iteration->iterations() - done;
      norm = true_residual(x);
      log::debug("CG, shift {:.2e}: |r|/|b| = {:.2e} after {} iterations", shift_, norm / source_norm_,
                 iteration->iterations());
      idle_updates = norm < 0.9 * smallest ? 0 : idle_updates + 1;
      smallest = std::min(smallest, norm);
    }
    work_.add_solve(norm / source_norm_);
    return std::nullopt;
  }

 private:
  double true_residual(const Spinor& x) { return shifted_residual(residual_, q_, shift_, b_, x); }

  // Rounding x to double leaves a residual of this size, whatever the tolerance.
  double rounding_floor(const Spinor& x) const {
    constexpr double operator_norm = 5;
    return 2 * std::numeric_limits<double>::epsilon() * (operator_norm + shift_) * std::sqrt(norm2(x));
  }

  const SchurOperator& q_;
  double shift_;
  const Spinor& b_;
  double source_norm_;
  const SolveGoal& goal_;
  SolverWork& work_;
  Spinor residual_;
};

}  // namespace

double shifted_residual(Spinor& residual, const SchurOperator& q, double shift, const Spinor& b,
                        const Spinor& x) {
  Spinor even = x.like(Parity::even);
  Spinor half_way = x.like();
  const Sums sums(2);
  q.adjoint().apply(half_way, x, even);
  q.apply(residual, half_way, even,
          {.y = &b,
           .z = shift != 0 ? &x : nullptr,
           .weights = {.result = -1, .y = 1, .z = -shift},
           .sums = sums.slot(0)});
  return std::sqrt(sums.collect()[0]);
}

void conjugate_gradient(const SchurOperator& q, double shift, const Spinor& b, Spinor& x, CgStart start,
                        const SolveGoal& goal, SolverWork& work) {
  const double source_norm = std::sqrt(norm2(b));
  if (!std::isfinite(source_norm)) throw NumericalError("the source of a solve is not a number");
  if (source_norm == 0) return x.clear();
  CgSystem system(q, shift, b, source_norm, goal, work);
  auto failure = system.solve(x, start, goal.precision);
  if (failure && goal.precision != Precision::full) {
    log::warning("CG in {} precision failed ({}); trying again in double", name(goal.precision), *failure);
    failure = system.solve(x, CgStart::from_zero, Precision::full);
  }
  if (failure) throw NumericalError("CG failed: " + *failure);
}

}  // namespace trefoil
