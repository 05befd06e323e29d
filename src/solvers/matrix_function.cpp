#include "solvers/matrix_function.h"

#include <fmt/core.h>

#include <cmath>

#include "base/errors.h"
#include "lattice/linear_algebra.h"
#include "solvers/lanczos.h"

namespace trefoil {
namespace {

// The recorded rotations of a longer process would take gigabytes.
constexpr int most_function_steps = 12000;
constexpr double rounding_of_f = 1e-15;  // it is computed as 1 + f

Precision precision_for(const SmallFunction& function, double relative_bound, const SolveGoal& goal) {
  constexpr double single_precision_error = 1e-5;  // of f(Q Q^+) v, over size * |v|
  const bool enough = single_precision_error * function.size <= relative_bound;
  return enough && goal.precision != Precision::full ? Precision::single : Precision::full;
}

// The Lanczos process, with the residual that CG would have after as many steps.
class Process {
 public:
  Process(const SchurOperator& q, const Spinor& v, double norm, Precision precision, bool may_round)
      : lanczos(q, v, norm, precision), may_round_(may_round && precision == Precision::single) {}

  // The later steps reach only the few low modes, which have about residual^2 of the weight in v^+ f v. So
  // the rounding of 16 bits then adds less to that form than single precision has left in it.
  int advance(int steps = Lanczos::longest_ring) {
    constexpr double late_residual = 0.03;
    if (may_round_ && lanczos.precision() == Precision::single && residual() < late_residual)
      lanczos.round_to_half();
    const int taken = lanczos.advance(steps);
    cg_.catch_up(lanczos.matrix());
    return taken;
  }

  double residual() const { return cg_.residual_norm(); }

  Lanczos lanczos;

 private:
  bool may_round_;
  ShiftedRecurrence cg_{0};
};

// Returns f(T) e_0 once `distance(previous, present)` is within the tolerance. The first is taken when the
// residual of CG has reached `first_residual`, and each further one when it has fallen by another factor of
// three. The floor is reached when rounding keeps the distance from falling, or CG has nothing left to solve.
template <class Distance>
std::vector<double> converge(Process& process, const SmallFunction& function, double first_residual,
                             int max_iterations, double tolerance, Distance distance) {
  constexpr double largest_rounding = 1e-13;  // of a column
  const Lanczos& lanczos = process.lanczos;
  double last_distance = INFINITY;
  std::vector<double> previous;
  while (true) {
    const double next_residual = previous.empty() ? std::min(first_residual, 0.1) : process.residual() / 3;
    do {
      if (lanczos.steps() >= std::min(max_iterations, most_function_steps)) {
        throw NumericalError(fmt::format("a matrix function has not converged in {} steps", lanczos.steps()));
      }
      process.advance();
    } while (process.residual() > next_residual);
    auto present = lanczos.matrix().function_column(function.f);
    if (!std::isfinite(present.front())) throw NumericalError("a matrix function is not a number");
    const bool is_first = previous.empty();
    previous.resize(present.size());
    const double change = is_first ? INFINITY : distance(previous, present);
    if (change <= tolerance) return present;
    if (!is_first &&
        (process.residual() < smallest_residual || (change < largest_rounding && change >= last_distance))) {
      note_rounding_floor();
      return present;
    }
    last_distance = change;
    previous = std::move(present);
  }
}

// How far each end of the spectrum may move, relatively, over the last eighth of the steps.
struct EndTolerances {
  double low = INFINITY;
  double high = INFINITY;
};

SpectralRange settled_range(const SchurOperator& q, const Spinor& start, Precision precision,
                            EndTolerances tolerances, SolverWork& work) {
  constexpr int most_steps = 200000;
  constexpr int least_steps_between_looks = 32;
  Lanczos lanczos(q, start, std::sqrt(norm2(start)), precision);
  for (std::optional<SpectralRange> previous; lanczos.steps() < most_steps;) {
    const int next_look = lanczos.steps() + std::max(least_steps_between_looks, lanczos.steps() / 8);
    while (lanczos.steps() < next_look) lanczos.advance();
    const SpectralRange range = lanczos.matrix().extreme_eigenvalues();
    if (previous && previous->low - range.low <= tolerances.low * range.low &&
        range.high - previous->high <= tolerances.high * range.high) {
      work.iterations += lanczos.steps();
      return range;
    }
    previous = range;
  }
  throw NumericalError(fmt::format("the extreme eigenvalues have not converged in {} steps", most_steps));
}

}  // namespace

FunctionResult<Spinor> apply_function(const SchurOperator& q, const SmallFunction& function, const Spinor& v,
                                      const SolveGoal& goal, SolverWork& work, const Leeway& leeway) {
  const double norm = std::sqrt(norm2(v));
  const bool has_leeway = leeway.across > goal.bound(norm);
  const double tolerance = std::max(goal.bound(norm), leeway.across) / norm;
  const double form_tolerance = has_leeway ? leeway.along / (norm * norm) + rounding_of_f : INFINITY;
  const Precision precision = precision_for(function, goal.bound(norm) / norm, goal);
  const bool may_round = has_leeway && goal.precision == Precision::half;
  std::vector<double> coefficients;
  SpectralRange spectrum;
  {
    Process process(q, v, norm, precision, may_round);
    // The later error is half the change, if errors fall like the residual.
    const auto distance = [&](const std::vector<double>& a, const std::vector<double>& b) {
      double change2 = 0;
      for (std::size_t j = 0; j < a.size(); ++j) change2 += std::pow(a[j] - b[j], 2);
      return std::max(std::sqrt(change2) / 2, std::abs(a[0] - b[0]) * tolerance / form_tolerance);
    };
    const double first_residual =
        std::min(10 * tolerance / function.size, 3 * std::sqrt(form_tolerance / function.size));
    coefficients = converge(process, function, first_residual, goal.max_iterations, tolerance, distance);
    spectrum = process.lanczos.matrix().extreme_eigenvalues();
    work.iterations += process.lanczos.steps();
  }
  for (double tail = 0; has_leeway && coefficients.size() > 1; coefficients.pop_back()) {
    tail = std::hypot(tail, coefficients.back());
    if (tail >= tolerance) break;
  }
  Process process(q, v, norm, precision, may_round);
  const Lanczos& lanczos = process.lanczos;
  Spinor result = v.like();
  result.clear();
  Spinor last_vector = lanczos.first_vector();
  for (const auto wanted = static_cast<int>(coefficients.size()); lanczos.steps() < wanted;) {
    const int steps = process.advance(wanted - lanczos.steps());
    Follower follower{&result, &last_vector, {}, std::vector<double>(steps)};
    for (int j = lanczos.steps() - steps; j < lanczos.steps(); ++j)
      follower.step.push_back(norm * coefficients[j]);
    lanczos.update({&follower, 1});
  }
  work.iterations += lanczos.steps();
  // Rounding has left the Lanczos vectors not quite orthogonal to v, so the missing ones had a part along it.
  if (has_leeway) add(result, coefficients[0] - dot(v, result).real() / (norm * norm), v);
  return {std::move(result), spectrum};
}

FunctionResult<double> quadratic_form(const SchurOperator& q, const SmallFunction& function, const Spinor& v,
                                      double error, const SolveGoal& goal, SolverWork& work) {
  const double norm = std::sqrt(norm2(v));
  const double tolerance = error / (norm * norm);
  Process process(q, v, norm, precision_for(function, goal.bound(norm) / norm, goal),
                  goal.precision == Precision::half);
  const Lanczos& lanczos = process.lanczos;
  const auto column =
      converge(process, function, 3 * std::sqrt(tolerance / function.size), goal.max_iterations,
               tolerance + rounding_of_f, [](const std::vector<double>& a, const std::vector<double>& b) {
                 return std::abs(a.front() - b.front());
               });
  work.iterations += lanczos.steps();
  return {norm * norm * column.front(), lanczos.matrix().extreme_eigenvalues()};
}

// Rounding makes a process find a converged eigenvalue again and again, each time a little further out. In
// single precision the upper end, which converges first, would so creep on and never settle. It gets a short
// process of its own, whose tolerance is tight enough to outlast a stall without the lower end's many steps.
SpectralRange extreme_eigenvalues(const SchurOperator& q, const Spinor& start, double tolerance,
                                  SolverWork& work, std::optional<Precision> precision) {
  constexpr double upper_tolerance = 1e-10;
  if (precision.value_or(spectrum_precision(start.lattice().global_volume())) == Precision::full)
    return settled_range(q, start, Precision::full, {tolerance, tolerance}, work);
  return {settled_range(q, start, Precision::single, {.low = tolerance}, work).low,
          settled_range(q, start, Precision::full, {.high = upper_tolerance}, work).high};
}

}  // namespace trefoil
