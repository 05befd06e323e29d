#include "hmc/schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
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

// A tapered scheme has kicks of weight 1 from the time `first_even_kick` on, in units of its step h, and
// three others before them. Its end mirrors that.
struct TaperedKick {
  double time;
  double weight;
  double displacement;  // in units of h^2 / 12
};
constexpr double first_even_kick = 2.88;
constexpr std::array<TaperedKick, 3> tapered_end{{{0.208, 0.5103556514982279, 0.3101047196349237},
                                                  {0.935, 0.8825469399909176, 0.7745},
                                                  {1.8835, 0.9870974085108544, 0.9695}}};

// Even kicks are the trapezoidal rule for the power p.F, whose error comes from the two ends alone (Euler and
// Maclaurin). As in Alpert's rules, the weights w at the times x remove it up to h^4: with a =
// first_even_kick and the Bernoulli polynomials B, sum w x^k = B_(k+1)(a) / (k + 1) for k = 0 to 2.
//
// That leaves an error in F^2. A kick that takes the momentum from u F behind the exact one to v F ahead adds
// (u^3 + v^3) / 6 to its coefficient, and a displacement d takes (u + v) d / 2 away. The first displacement
// makes the sum vanish. The numbers with few digits are free. They minimise var(dH), at 11 to 17 steps, for
// weak springs on a bath of oscillators with the frequencies of 24^3 x 48.
//
// The weights are returned for all steps together, as if those were one.
SchemeWeights tapered_weights(const IntegratorLevel& level) {
  const double h = 1 / full_steps(level);
  SchemeWeights weights{{0}, {}};
  double time = 0;
  for (int kick = 0; kick < level.steps; ++kick) {
    const int from_end = std::min(kick, level.steps - 1 - kick);
    const int even = from_end - static_cast<int>(tapered_end.size());
    const TaperedKick shape = even < 0 ? tapered_end[from_end] : TaperedKick{first_even_kick + even, 1, 1};
    const double next = kick == from_end ? shape.time * h : 1 - shape.time * h;
    if (has_force_gradient(level.scheme)) weights.divisors[kick + 1] = 12 / (shape.displacement * h * h);
    weights.kicks.push_back(shape.weight * h);
    weights.calls.push_back(next - std::exchange(time, next));
  }
  weights.kicks.push_back(0);
  weights.calls.push_back(1 - time);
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
  return level.steps + (is_tapered(level.scheme) ? 2 * (first_even_kick - tapered_end.size()) - 1 : 0);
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
