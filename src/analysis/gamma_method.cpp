#include "analysis/gamma_method.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace trefoil::analysis {
namespace {

constexpr double window_factor = 1.5;  // Wolff's S
// Below this many samples, an autocorrelation that comes out negative is noise and must not shrink the error.
constexpr std::size_t samples_to_trust_anticorrelation = 100;

// Mean product of the fluctuations that lie `lag` trajectories apart; 0 if there is no such pair.
double autocovariance(std::span<const std::int64_t> trajectories, std::span<const double> fluctuations,
                      std::int64_t lag) {
  double sum = 0;
  int pairs = 0;
  for (std::size_t i = 0, j = 0; i < trajectories.size(); ++i) {
    while (j < trajectories.size() && trajectories[j] < trajectories[i] + lag) ++j;
    if (j == trajectories.size()) break;
    if (trajectories[j] != trajectories[i] + lag) continue;
    sum += fluctuations[i] * fluctuations[j];
    ++pairs;
  }
  return pairs > 0 ? sum / pairs : 0;
}

// The median distance, which a stray extra measurement does not change.
std::int64_t usual_spacing(std::span<const std::int64_t> trajectories) {
  std::vector<std::int64_t> distances;
  for (std::size_t i = 1; i < trajectories.size(); ++i) {
    distances.push_back(trajectories[i] - trajectories[i - 1]);
  }
  std::ranges::sort(distances);
  return distances[(distances.size() - 1) / 2];
}

Estimate from_fluctuations(double value, std::span<const std::int64_t> trajectories,
                           std::span<const double> fluctuations) {
  const std::size_t count = fluctuations.size();
  const auto n = static_cast<double>(count);
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  if (count < 2 || !std::isfinite(value)) return {value, unknown, unknown, unknown, count, n};

  const std::int64_t spacing = usual_spacing(trajectories);
  const double variance = autocovariance(trajectories, fluctuations, 0);
  const double smallest_tau = count < samples_to_trust_anticorrelation ? 0.5 : 0.25;
  double sum = 0.5;
  std::int64_t window = 0;
  while (variance > 0 && window + 1 < static_cast<std::int64_t>(count / 2)) {
    ++window;
    sum += autocovariance(trajectories, fluctuations, window * spacing) / variance;
    if (sum <= 0.5) break;
    const double tau = window_factor / std::log((2 * sum + 1) / (2 * sum - 1));
    const auto w = static_cast<double>(window);
    if (std::exp(-w / tau) < tau / std::sqrt(w * n)) break;
  }
  sum = std::max(sum, smallest_tau);

  // The factors in 1/n undo the bias that comes from subtracting the sample's own mean.
  const auto w = static_cast<double>(window);
  const double tau_int = sum * (1 + (2 * w + 1) / n) / (1 + 1 / n);
  const double tau_int_error = 2 * sum * std::sqrt(std::abs(w + 0.5 - sum) / n);
  const auto unit = static_cast<double>(spacing);
  return {.value = value,
          .error = std::sqrt(2 * tau_int * variance * (1 + 1 / n) / n),
          .tau_int = tau_int * unit,
          .tau_int_error = tau_int_error * unit,
          .samples = count,
          .effective_samples = n / (2 * tau_int)};
}

}  // namespace

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Estimate estimate_mean(const History& history) {
  const double mean = mean_of(history.values);
  std::vector<double> fluctuations = history.values;
  for (double& value : fluctuations) value -= mean;
  return from_fluctuations(mean, history.trajectories, fluctuations);
}

Estimate estimate_function(std::span<const std::int64_t> trajectories,
                           std::span<const std::vector<double>> samples, const FunctionOfMeans& function) {
  const std::vector<double> means = column_means(samples);
  std::vector<double> shifted = means;
  std::vector<double> fluctuations(samples.size());
  for (std::size_t k = 0; k < means.size(); ++k) {
    double spread = 0;
    for (const auto& sample : samples) spread = std::max(spread, std::abs(sample[k] - means[k]));
    if (spread == 0) continue;
    const double step = 1e-5 * spread;
    shifted[k] = means[k] + step;
    const double above = function(shifted);
    shifted[k] = means[k] - step;
    const double slope = (above - function(shifted)) / (2 * step);
    shifted[k] = means[k];
    for (std::size_t i = 0; i < samples.size(); ++i) fluctuations[i] += slope * (samples[i][k] - means[k]);
  }
  return from_fluctuations(function(means), trajectories, fluctuations);
}

std::string with_error(double value, double error) {
  if (!std::isfinite(value) || !std::isfinite(error) || error <= 0) return fmt::format("{:.6g}", value);
  const double size = std::max(std::abs(value), error);
  if (size >= 1e6 || size < 1e-4) {
    const int exponent = static_cast<int>(std::floor(std::log10(size)));
    const double unit = std::pow(10.0, exponent);
    return fmt::format("{}e{:+03d}", with_error(value / unit, error / unit), exponent);
  }
  // Two digits of the error; from 0.995 on they would round to three.
  const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(error / 0.995))), 0, 15);
  if (decimals <= 1) return fmt::format("{0:.{2}f}({1:.{2}f})", value, error, decimals);
  return fmt::format("{:.{}f}({:.0f})", value, decimals, error * std::pow(10.0, decimals));
}

// The marginal standard error rule: the cut that leaves the smallest naive error of the mean. It stops where
// the drift sinks into the noise, so as many trajectories again are dropped.
std::int64_t suggest_cut(const History& history) {
  const std::size_t count = history.size();
  double sum = 0;
  double squares = 0;
  std::vector<double> squared_error(count);
  for (std::size_t cut = count; cut-- > 0;) {
    const double value = history.values[cut] - history.values.back();
    sum += value;
    squares += value * value;
    const auto kept = static_cast<double>(count - cut);
    squared_error[cut] = (squares - sum * sum / kept) / (kept * kept);
  }
  const std::size_t latest = (count - 1) / 2;
  const auto candidates = std::span(squared_error).first(latest + 1);
  const auto best = static_cast<std::size_t>(std::ranges::min_element(candidates) - candidates.begin());
  return history.trajectories[std::min(2 * best, latest)];
}

}  // namespace trefoil::analysis
