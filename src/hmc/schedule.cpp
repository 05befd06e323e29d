#include "hmc/schedule.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <utility>

#include "base/errors.h"

namespace trefoil {
namespace {

// One step of a scheme: kicks alternate with calls of the level below, in fractions of the step size.
struct SchemeWeights {
  std::vector<double> kicks;  // one more than the calls
  std::vector<double> calls;
  // For each kick that has a force gradient: it is displaced by the step size squared over this.
  std::map<std::size_t, double> divisors{};
};

constexpr double third_tapered_kick = 1.5708542650859318;

// Leapfrog's kicks are the trapezoidal rule for the power p.F, whose error comes from the two ends alone
// (Euler and Maclaurin). So, as in Alpert's rules, the second kick moves to x and the third to a, in units of
// the step h. With the Bernoulli polynomials B, the conditions sum w x^k = B_(k+1)(a) / (k + 1) for k = 0 to
// 3 fix both and the first two weights. They are returned for all steps together, as if those were one.
//
// That leaves an error in F^2. A kick that takes the momentum from u F behind the exact one to v F ahead adds
// (u^3 + v^3) / 6 to its coefficient, and a displacement d takes (u + v) d / 2 away.
SchemeWeights tapered_weights(const IntegratorLevel& level) {
  constexpr double x = 0.6020123900477249;
  constexpr double a = third_tapered_kick;
  constexpr double first = 0.1876535691375506;
  constexpr double second = a - 0.5 - first;
  const int last = level.steps;
  const double h = 1 / full_steps(level);
  SchemeWeights weights{std::vector(last + 1, h), std::vector(last, h)};
  auto& [kicks, calls, divisors] = weights;
  kicks[0] = kicks[last] = first * h;
  kicks[1] = kicks[last - 1] = second * h;
  calls[0] = calls[last - 1] = x * h;
  calls[1] = calls[last - 2] = (last == 3 ? 2 * (a - x) - 1 : a - x) * h;
  if (!has_force_gradient(level.scheme)) return weights;

  // The first kick has so small a share that the second takes it over.
  const double cubes = std::pow(first, 3) + std::pow(x - first, 3) + std::pow(first + second - x, 3);
  for (int kick = 2; kick < last - 1; ++kick) divisors[kick] = 12 / (h * h);
  divisors[1] = divisors[last - 1] = 3 * second / (cubes * h * h);
  return weights;
}

// How often the weights repeat in a call from the level above.
int repeats(const IntegratorLevel& level) { return is_tapered(level.scheme) ? 1 : level.steps; }

SchemeWeights scheme_weights(const IntegratorLevel& level) {
  const double lambda = level.lambda;
  switch (level.scheme) {
    case Scheme::leapfrog:
      return {{0.5, 0.5}, {1}};
    case Scheme::two_mn:
      return {{lambda, 1 - 2 * lambda, lambda}, {0.5, 0.5}};
    case Scheme::two_mn_fg:
      return {{lambda, 1 - 2 * lambda, lambda}, {0.5, 0.5}, {{1, 24}}};
    case Scheme::abadaba: {
      // Of fourth order; the letters are its drifts (A), kicks (B) and the displaced kick (D).
      const double a = 0.089775972994422;
      const double b = 0.247597680043986;
      const double c = 0.006911440413815;
      return {{0, b, 1 - 2 * b, b, 0}, {a, 0.5 - a, 0.5 - a, a}, {{2, (1 - 2 * b) / (2 * c)}}};
    }
    case Scheme::two_mn_position:
      return {{0, 0.5, 0.5, 0}, {lambda, 1 - 2 * lambda, lambda}};
    case Scheme::tapered:
    case Scheme::tapered_fg:
      return tapered_weights(level);
    case Scheme::omf4:
      break;
  }
  // Omelyan, Mryglod and Folk's fourth-order scheme with five force evaluations.
  const double k1 = 0.08398315262876693;
  const double k2 = 0.6822365335719091;
  const double k3 = 0.5 - k1 - k2;
  const double d1 = 0.2539785108410595;
  const double d2 = -0.03230286765269967;
  return {{k1, k2, k3, k3, k2, k1}, {d1, d2, 1 - 2 * (d1 + d2), d2, d1}};
}

// Kicks at the same links commute, so they are held back until the next drift and merged.
class Flattener {
 public:
  explicit Flattener(const Integrator& integrator) : levels_(integrator.levels), due_(levels_.size()) {
    integrate(static_cast<int>(levels_.size()) - 1, integrator.length);
    flush_kicks();
  }

  std::vector<Step> take_steps() { return std::move(steps_); }

 private:
  void integrate(int level, double length) {  // NOLINT(misc-no-recursion): as deep as there are levels
    if (level < 0) return drift(length);
    const SchemeWeights weights = scheme_weights(levels_[level]);
    const double size = length / repeats(levels_[level]);
    for (int step = 0; step < repeats(levels_[level]); ++step) {
      if (level + 1 == std::ssize(levels_) && weights.kicks[0] != 0) outer_steps_ = step;
      for (std::size_t i = 0; i < weights.kicks.size(); ++i) {
        if (weights.divisors.contains(i)) {
          gradient_kicks_.push_back({Step::Kind::gradient_kick,
                                     weights.kicks[i] * size,
                                     {},
                                     level,
                                     size * size / weights.divisors.at(i)});
        } else {
          due_[level] += weights.kicks[i] * size;
        }
        if (i < weights.calls.size()) integrate(level - 1, weights.calls[i] * size);
      }
    }
  }

  void drift(double size) {
    flush_kicks();
    if (steps_.empty() || steps_.back().kind != Step::Kind::drift) steps_.emplace_back();
    steps_.back().size += size;
  }

  void flush_kicks() {
    const std::vector<double> none(levels_.size());
    if (due_ != none) steps_.push_back({Step::Kind::kick, 0, std::exchange(due_, none), 0, 0, outer_steps_});
    outer_steps_ = 0;
    steps_.insert(steps_.end(), gradient_kicks_.begin(), gradient_kicks_.end());
    gradient_kicks_.clear();
  }

  std::vector<IntegratorLevel> levels_;
  std::vector<double> due_;
  int outer_steps_ = 0;  // that the kick which is due closes
  std::vector<Step> gradient_kicks_;
  std::vector<Step> steps_;
};

}  // namespace

double full_steps(const IntegratorLevel& level) {
  return level.steps + (is_tapered(level.scheme) ? 2 * (third_tapered_kick - 2) : 0);
}

void require_feasible(const Integrator& integrator) {
  constexpr double most_drifts = 1e6;
  if (integrator.levels.empty()) throw InputError("the integrator has no levels");
  double drifts = 1;
  for (const IntegratorLevel& level : integrator.levels) {
    if (level.steps < 1) throw InputError("every level of the integrator needs at least one step");
    if (level.steps < fewest_steps(level.scheme))
      throw InputError(fmt::format("a tapered level needs at least {} steps", fewest_steps(level.scheme)));
    drifts *= repeats(level) * static_cast<double>(scheme_weights(level).calls.size());
  }
  if (drifts <= most_drifts) return;
  throw InputError(fmt::format(
      "{:.3g} link updates are above the limit of {:.0f}; steps count for each call from the level above",
      drifts, most_drifts));
}

Schedule::Schedule(const Integrator& integrator) : force_evaluations_(integrator.levels.size()) {
  require_feasible(integrator);
  steps_ = Flattener(integrator).take_steps();
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::gradient_kick) force_evaluations_[step.level] += 2;
    for (std::size_t level = 0; level < step.sizes.size(); ++level) {
      if (step.sizes[level] != 0) ++force_evaluations_[level];
    }
  }
}

std::string describe(const Step& step) {
  if (step.kind == Step::Kind::drift) return fmt::format("drift {:.6g}", step.size);
  if (step.kind == Step::Kind::gradient_kick) {
    return fmt::format("gradient kick {}: {:.6g}, displaced by {:.6g}", step.level, step.size,
                       step.displacement);
  }
  std::string text;
  for (std::size_t level = 0; level < step.sizes.size(); ++level) {
    if (step.sizes[level] == 0) continue;
    text += fmt::format("{} {}: {:.6g}", text.empty() ? "kick" : ",", level, step.sizes[level]);
  }
  return text;
}

}  // namespace trefoil
