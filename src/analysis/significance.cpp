#include "analysis/significance.h"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

namespace trefoil::analysis {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

// Differences this small, relative to the value, are rounding.
constexpr double resolution = 1e-12;

// Fisher's F test, for a chi^2 whose errors come from `known` degrees of freedom. With one term it is
// Student's.
double chance_with_uncertain_errors(double chi_squared, double terms, double known) {
  if (std::isnan(chi_squared) || std::isnan(known)) return 1;
  known = std::max(known, 1.0);
  return boost::math::ibeta(known / 2, terms / 2, known / (known + chi_squared), InDouble());
}

// A drift inflates the errors of plain means, and so hides itself. The scatter about a line is free of it.
double chance_of_slope(const History& history) {
  const auto n = static_cast<double>(history.size());
  std::vector<double> x(history.trajectories.begin(), history.trajectories.end());
  const double centre = mean_of(x);
  const double mean = mean_of(history.values);
  double xx = 0;
  double xy = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] -= centre;
    xx += x[i] * x[i];
    xy += x[i] * (history.values[i] - mean);
  }
  History scatter = history;
  for (std::size_t i = 0; i < x.size(); ++i) scatter.values[i] -= mean + xy / xx * x[i];
  const Estimate noise = estimate_mean(scatter);
  const double rise =
      xy / std::sqrt(xx * n);  // the slope times the spread of x, which has the error of a mean
  if (std::abs(rise) <= resolution * std::abs(mean)) return 1;
  return chance_of_deviation(rise, noise.error, noise.effective_samples / 3 + 1);
}

}  // namespace

double chance_of_deviation(double deviation, double error, double independent_values) {
  return chance_with_uncertain_errors(std::pow(deviation / error, 2), 1, independent_values - 1);
}

double chance_of_chi_squared(double chi_squared, double degrees_of_freedom) {
  if (!(degrees_of_freedom > 0 && chi_squared > 0)) return 1;
  return std::isinf(chi_squared) ? 0
                                 : boost::math::gamma_q(degrees_of_freedom / 2, chi_squared / 2, InDouble());
}

// A short history understates its autocorrelation, and half of one more so. The error of the slope therefore
// counts as known from a third of the independent values, and that of the step from a quarter.
Drift test_for_drift(const History& history) {
  const std::size_t half = history.size() / 2;
  Drift drift{estimate_mean(history.part(0, half)), estimate_mean(history.part(half, history.size())),
              estimate_mean(history).effective_samples};
  const double step = drift.late.value - drift.early.value;
  if (std::abs(step) > resolution * std::abs(drift.late.value)) {
    drift.chance =
        chance_of_deviation(step, std::hypot(drift.early.error, drift.late.error),
                            (drift.early.effective_samples + drift.late.effective_samples) / 4 + 1);
  }
  drift.chance = std::min(drift.chance, chance_of_slope(history));
  return drift;
}

// chi^2 = sum_r N_r (F_r - F)^2 / (N sigma^2). Here sigma is from the scatter about each replica's own mean:
// about the common one it would grow with the very disagreement that is tested.
std::optional<ReplicaTest> test_replicas(const Derived& derived) {
  const auto total = static_cast<double>(derived.samples());
  ReplicaTest test;
  Derived within = derived;
  double scatter = 0;
  for (std::size_t r = 0; r < within.shares.size(); ++r) {
    std::vector<double>& shares = within.shares[r].values;
    if (shares.empty()) continue;
    const double mean_share = mean_of(shares);
    for (double& share : shares) share -= mean_share;
    test.values.emplace_back(r, derived.value + total * mean_share);
    scatter += static_cast<double>(shares.size()) * total * mean_share * mean_share;
  }
  if (test.values.size() < 2) return std::nullopt;
  if (std::sqrt(scatter) <= resolution * std::abs(derived.value)) return test;
  const Estimate noise = estimate(within);
  const auto replicas = static_cast<double>(test.values.size());
  test.chi_squared = scatter / (noise.error * noise.error);
  test.chance =
      chance_with_uncertain_errors(test.chi_squared, replicas - 1, noise.effective_samples - replicas);
  return test;
}

}  // namespace trefoil::analysis
