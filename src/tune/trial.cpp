#include "tune/trial.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace trefoil::tune {
namespace {

constexpr double size_of_a_spike = 5;
// The search prefers plans on which the model errs to the good side.
constexpr double usual_underestimate = 1.2;
// Of the logarithm of the model's error in var(dH): for any plan; then the change from one plan to another
// that differs in its steps only, and to one that differs in more.
constexpr double error_of_model = 0.7;
constexpr double scatter_with_steps = 0.2;
constexpr double scatter_with_plans = 0.45;
constexpr double steps_for_a_value = 2.5;  // of dH, that is independent of the others
constexpr double most_values_in_a_trajectory = 3;

bool differ_in_steps_only(Plan a, Plan b) {
  for (Plan* plan : {&a, &b}) {
    for (IntegratorLevel& level : plan->integrator.levels) level = {level.scheme};
  }
  return a == b;
}

}  // namespace

// For a Gaussian, |dH| scatters by 0.76 of its mean.
Measured Trial::acceptance() const {
  const double mean = std::reduce(chances.begin(), chances.end()) / static_cast<double>(chances.size());
  return {mean, 0.76 * (1 - mean) / std::sqrt(evidence())};
}

double Trial::evidence() const {
  const IntegratorLevel& outer = plan.integrator.levels.back();
  const double each = begins_with_drift(outer.scheme)
                          ? 1
                          : std::clamp(outer.steps / steps_for_a_value, 1.0, most_values_in_a_trajectory);
  return static_cast<double>(dh.size()) * each;
}

bool Trial::has_spike() const {
  const double limit = size_of_a_spike + 4 * std::sqrt(predicted.variance);
  return std::ranges::any_of(dh, [&](double value) { return std::abs(value) > limit; });
}

// Weighted means of the logarithms. That of a variance from n values has the variance 2.3 / n, and lies
// 0.6 / n too low. A spike says more about the stability limit than about other plans.
Scales calibration(std::span<const Trial> trials, const std::function<Prediction(const Plan&)>& model,
                   const Plan* plan) {
  double weights = std::pow(error_of_model, -2);
  double variance = weights * std::log(usual_underestimate);
  double timed = 0;
  double seconds = 0;
  for (const Trial& trial : trials) {
    const bool is_same = plan != nullptr && trial.plan == *plan;
    if (trial.dh.empty() || (trial.has_spike() && !is_same)) continue;
    const Prediction modelled = model(trial.plan);
    const double scatter = is_same                                                      ? 0
                           : plan != nullptr && differ_in_steps_only(trial.plan, *plan) ? scatter_with_steps
                                                                                        : scatter_with_plans;
    const double weight = 1 / (2.3 / trial.evidence() + scatter * scatter);
    if (modelled.variance > 0) {
      weights += weight;
      variance += weight * (std::log(variance_at_acceptance(trial.acceptance().value) / modelled.variance) +
                            0.6 / trial.evidence());
    }
    if (trial.seconds.empty()) continue;
    // Times scatter little, so the nearest trial decides. The lower median leaves out the tuning of launches.
    std::vector<double> sorted = trial.seconds;
    std::ranges::sort(sorted);
    const double nearness = 1 / (1e-3 + scatter * scatter);
    timed += nearness;
    seconds += nearness * std::log(sorted[(sorted.size() - 1) / 2] / modelled.seconds);
  }
  return {std::exp(variance / weights), timed > 0 ? std::exp(seconds / timed) : 1};
}

}  // namespace trefoil::tune
