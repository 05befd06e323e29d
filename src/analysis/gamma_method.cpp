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
// Beyond this window the lags are sampled ever more coarsely, or a long drifting chain would take minutes.
constexpr std::int64_t longest_exact_window = 512;

// Mean product of the values that lie `lag` trajectories apart within a replica; 0 if there is no such pair.
double autocovariance(std::span<const History> replicas, std::int64_t lag) {
  double sum = 0;
  int pairs = 0;
  for (const auto& [trajectories, values] : replicas) {
    for (std::size_t i = 0, j = 0; i < trajectories.size(); ++i) {
      while (j < trajectories.size() && trajectories[j] < trajectories[i] + lag) ++j;
      if (j == trajectories.size()) break;
      if (trajectories[j] != trajectories[i] + lag) continue;
      sum += values[i] * values[j];
      ++pairs;
    }
  }
  return pairs > 0 ? sum / pairs : 0;
}

// The median distance, which a stray extra measurement does not change.
std::int64_t usual_spacing(std::span<const History> replicas) {
  std::vector<std::int64_t> distances;
  for (const History& replica : replicas) {
    for (std::size_t i = 1; i < replica.size(); ++i) {
      distances.push_back(replica.trajectories[i] - replica.trajectories[i - 1]);
    }
  }
  std::ranges::sort(distances);
  return distances.empty() ? 1 : distances[(distances.size() - 1) / 2];
}

// sum + factor * term, on the trajectories of either.
void add_multiple(History& sum, double factor, const History& term) {
  if (sum.trajectories != term.trajectories) {
    fill_from(sum, {term.trajectories, std::vector<double>(term.size())});
  }
  for (std::size_t i = 0, j = 0; j < term.size(); ++i) {
    if (sum.trajectories[i] == term.trajectories[j]) sum.values[i] += factor * term.values[j++];
  }
}

double error_without_autocorrelation(const Derived& derived) {
  double squares = 0;
  for (const History& replica : derived.shares) {
    for (const double share : replica.values) squares += share * share;
  }
  return std::sqrt(squares);
}

}  // namespace

std::size_t Derived::samples() const {
  std::size_t count = 0;
  for (const History& replica : shares) count += replica.size();
  return count;
}

History Derived::history(std::size_t replica) const {
  History history = shares.at(replica);
  const auto n = static_cast<double>(samples());
  for (double& share : history.values) share = value + n * share;
  return history;
}

Estimate estimate(const Derived& derived) {
  const std::size_t count = derived.samples();
  const auto n = static_cast<double>(count);
  constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
  if (count < 2 || !std::isfinite(derived.value)) return {derived.value, unknown, unknown, unknown, count, n};

  const std::int64_t spacing = usual_spacing(derived.shares);
  const auto longest = static_cast<std::int64_t>(std::ranges::max(derived.shares, {}, &History::size).size());
  const double variance = autocovariance(derived.shares, 0);
  const double smallest_tau = count < samples_to_trust_anticorrelation ? 0.5 : 0.25;
  double sum = 0.5;
  std::int64_t window = 0;
  while (variance > 0 && window + 1 < longest / 2) {
    const std::int64_t stride = window < longest_exact_window ? 1 : window / 16;
    window += stride;
    sum += static_cast<double>(stride) * autocovariance(derived.shares, window * spacing) / variance;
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
  return {.value = derived.value,
          .error = std::sqrt(2 * tau_int * variance * (n + 1)),
          .tau_int = tau_int * unit,
          .tau_int_error = tau_int_error * unit,
          .samples = count,
          .effective_samples = n / (2 * tau_int)};
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

Estimate estimate_mean(const History& history) { return estimate(average({&history, 1})); }

Derived average(std::span<const History> replicas, std::span<const History> weights) {
  Derived mean{0, std::vector<History>(replicas.size())};
  std::vector<double> used_weights;
  double total = 0;
  double origin = 0;  // of the sum, so that equal values have no scatter, not even from rounding
  for (std::size_t r = 0; r < replicas.size(); ++r) {
    const auto& [trajectories, values] = replicas[r];
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::optional<double> weight = weights.empty() ? 1.0 : weights[r].at(trajectories[i]);
      if (!weight) continue;
      if (used_weights.empty() && *weight == 1 && std::isfinite(values[i])) origin = values[i];
      mean.shares[r].add(trajectories[i], values[i]);
      used_weights.push_back(*weight);
      mean.value += *weight * (values[i] - origin);
      total += *weight;
    }
  }
  mean.value = origin + mean.value / total;
  auto weight = used_weights.begin();
  for (History& replica : mean.shares) {
    for (double& share : replica.values) share = *weight++ * (share - mean.value) / total;
  }
  return mean;
}

std::vector<Derived> average_columns(std::span<const Samples> replicas, std::span<const History> weights) {
  std::size_t width = 0;
  for (const Samples& replica : replicas) width = replica.empty() ? width : replica.values.front().size();
  std::vector<Derived> means;
  for (std::size_t k = 0; k < width; ++k) {
    std::vector<History> column;
    for (const Samples& replica : replicas) column.push_back(replica.column(k));
    means.push_back(average(column, weights));
  }
  return means;
}

Derived linear_combination(std::span<const Derived> terms, std::span<const double> factors) {
  Derived sum{0, std::vector<History>(terms.front().shares.size())};
  for (std::size_t k = 0; k < terms.size(); ++k) {
    sum.value += factors[k] * terms[k].value;
    for (std::size_t r = 0; r < sum.shares.size(); ++r)
      add_multiple(sum.shares[r], factors[k], terms[k].shares[r]);
  }
  return sum;
}

Derived derive(std::span<const Derived> means, const FunctionOfMeans& function) {
  std::vector<double> shifted = values_of(means);
  std::vector<double> slopes(means.size());
  for (std::size_t k = 0; k < means.size(); ++k) {
    const double spread = error_without_autocorrelation(means[k]);
    if (spread == 0) continue;
    const double step = std::max(1e-4 * spread, 1e-8 * std::abs(means[k].value));
    shifted[k] = means[k].value + step;
    const double above = function(shifted);
    shifted[k] = means[k].value - step;
    slopes[k] = (above - function(shifted)) / (2 * step);
    shifted[k] = means[k].value;
  }
  Derived derived = linear_combination(means, slopes);
  derived.value = function(shifted);
  return derived;
}

std::vector<double> values_of(std::span<const Derived> means) {
  std::vector<double> values(means.size());
  std::ranges::transform(means, values.begin(), &Derived::value);
  return values;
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
