#include "solvers/shifted_polynomials.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/errors.h"
#include "base/log.h"
#include "lattice/linear_algebra.h"
#include "solvers/cg.h"
#include "solvers/lanczos.h"

namespace trefoil {
namespace {

// The residual from which 16 bits serve. Their rounding is no smooth function of the links, so it shows in
// ddH. From here on it is under 1 % of the polynomial's own error (docs/data/polynomial-errors.txt).
double late_residual(double tolerance) {
  constexpr double over_tolerance = 50;
  constexpr double largest = 0.4;  // the first steps, which take in the bulk of the modes, weigh far more
  constexpr double rough_tolerance = 0.05;
  return tolerance >= rough_tolerance ? 1 : std::min(over_tolerance * tolerance, largest);
}

// The series of one pole, for a unit source.
class PoleSeries {
 public:
  PoleSeries(double shift, double tolerance, SpectralRange interval)
      : half_width_((interval.high - interval.low) / 2),
        rate_(std::acosh(1 + (interval.low + shift) / half_width_)),
        terms_(std::max(steps_to(tolerance), 1.0)),
        early_steps_(steps_to(late_residual(tolerance))) {}

  double terms() const { return terms_; }
  double early_steps() const { return early_steps_; }

  // Of U_0, U_1 and so on. Each needs the sum over j of d_{k+1+j} cosh(j a), and so two geometric series.
  std::vector<double> coefficients() const {
    constexpr double least_damping = 0.1;
    const double damping = std::max(least_damping, rate_ / 2);
    const int terms = static_cast<int>(terms_);
    std::vector<double> all(terms);
    double rising = 0;
    double falling = 0;
    double total_weight = 0;
    for (int k = terms - 1; k >= 0; --k) {
      const double d = std::exp(-damping * (terms - k - 1));
      rising = d + std::exp(rate_) * rising;
      falling = d + std::exp(-rate_) * falling;
      all[k] = (k % 2 == 0 ? 1 : -1) * (rising + falling - d);
      total_weight += d * std::cosh((k + 1) * rate_);
    }
    for (double& each : all) each /= half_width_ * total_weight;
    return all;
  }

 private:
  // Over the modes of b, the mean of T_n^2 is 1/2.
  double steps_to(double residual) const {
    return std::ceil(std::acosh(std::max(1 / (std::numbers::sqrt2 * residual), 1.0)) / rate_);
  }

  double half_width_;
  double rate_;
  double terms_;  // counted in double, as an absurd interval would overflow an int
  double early_steps_;
};

MultiShiftSolution sum_series(const SchurOperator& q, std::span<const Pole> poles, SpectralRange interval,
                              const Spinor& b, double source_norm, const SolveGoal& goal, SolverWork& work) {
  std::vector<PoleSeries> series;
  double terms = 0;
  double early_steps = 0;
  for (const Pole& pole : poles) {
    const PoleSeries& added = series.emplace_back(pole.shift, pole.bound / source_norm, interval);
    terms = std::max(terms, added.terms());
    early_steps = std::max(early_steps, added.early_steps());
  }
  if (!(terms <= goal.max_iterations))
    throw NumericalError(fmt::format("the polynomial needs more than {} steps", goal.max_iterations));

  MultiShiftSolution solution;
  std::vector<std::vector<double>> coefficients;
  for (const PoleSeries& each : series) {
    std::vector<double>& own = coefficients.emplace_back(each.coefficients());
    own.resize(static_cast<std::size_t>(terms));
    assign(solution.x.emplace_back(b.like()), b, own[0]);
  }
  Lanczos lanczos(q, b, source_norm, goal.precision, interval);
  const auto sum_up_to = [&](double end) {
    for (int first = lanczos.steps(); first < end; first = lanczos.steps()) {
      const int steps = lanczos.advance(static_cast<int>(end) - first);
      std::vector<Follower> followers;
      for (std::size_t j = 0; j < poles.size(); ++j) {
        if (first + 1 >= series[j].terms()) continue;
        Follower& follower = followers.emplace_back(Follower{&solution.x[j]});
        for (int k = first + 1; k <= first + steps; ++k)
          follower.step.push_back(source_norm * coefficients[j][k]);
      }
      lanczos.update(followers);
    }
  };
  const double degree = terms - 1;
  sum_up_to(std::min(early_steps, degree));
  if (lanczos.precision() != goal.precision && early_steps < degree) lanczos.round_to_half();
  sum_up_to(degree);
  work.iterations += lanczos.steps();
  return solution;
}

// Only a mode above the interval can grow in a residual. It sits on a few sites, so the norm of a large
// lattice would hide it while its force is already large enough to throw their links far off.
bool has_diverged(const SchurOperator& q, double shift, const Spinor& b, const Spinor& x) {
  Spinor residual = b.like();
  return !std::isfinite(shifted_residual(residual, q, shift, b, x)) ||
         peak_norm2(residual) > 4 * peak_norm2(b);
}

}  // namespace

MultiShiftSolution shifted_polynomials(const SchurOperator& q, std::span<const Pole> poles,
                                       SpectralRange interval, const Spinor& b, const SolveGoal& goal,
                                       SolverWork& work) {
  // An excess is usually slight. But it has no bound, since Q holds the inverse of the clover term.
  constexpr double first_widening = 1.25;
  constexpr int most_widenings = 12;
  const double source_norm = std::sqrt(norm2(b));
  if (source_norm == 0) return MultiShiftSolution::zeros_like(b, poles.size());
  for (int widenings = 0;; ++widenings) {
    MultiShiftSolution solution = sum_series(q, poles, interval, b, source_norm, goal, work);
    // The last pole has taken the most steps.
    if (!has_diverged(q, poles.back().shift, b, solution.x.back())) {
      work.solves += static_cast<std::int64_t>(poles.size());
      return solution;
    }
    const std::string cause = fmt::format(
        "a polynomial has diverged, as Q Q^+ has an eigenvalue above {:.3g}, the upper end of its interval",
        interval.high);
    if (widenings == most_widenings) throw NumericalError(cause);
    log::warning("{}; this force takes a wider one", cause);
    interval.high *= widenings == 0 ? first_widening : 2;
  }
}

}  // namespace trefoil
