// Errors of means over a Markov chain, by the Gamma method with automatic windowing (Wolff, hep-lat/0306017).
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "results/history.h"

namespace trefoil::analysis {

struct Estimate {
  double value = 0;
  double error = 0;  // NaN for a single sample
  // In trajectories. Uncorrelated samples give half their spacing.
  double tau_int = 0;
  double tau_int_error = 0;
  std::size_t samples = 0;
  double effective_samples = 0;
};

// A function of means over the replicas of one ensemble, to first order in their fluctuations: its error is
// the sum of the shares that the measured trajectories have in it.
struct Derived {
  double value = 0;
  std::vector<History> shares;  // by replica; they add up to 0

  // What each trajectory of a replica would give alone. For a plain mean these are the measured values.
  History history(std::size_t replica) const;
  std::size_t samples() const;
};

// The common mean of the replicas; NaN if all are empty. With `weights`, one history for each replica, it is
// <w O> / <w> over the trajectories that have a weight.
Derived average(std::span<const History> replicas, std::span<const History> weights = {});
std::vector<Derived> average_columns(std::span<const Samples> replicas,
                                     std::span<const History> weights = {});

Derived linear_combination(std::span<const Derived> terms, std::span<const double> factors);

// The value is NaN if the function is not defined at the means.
using FunctionOfMeans = std::function<double(std::span<const double>)>;
Derived derive(std::span<const Derived> means, const FunctionOfMeans& function);

std::vector<double> values_of(std::span<const Derived> means);

Estimate estimate(const Derived& derived);
Estimate estimate_mean(const History& history);

double mean_of(std::span<const double> values);
double median_of(std::vector<double> values);

// 0.67156(29), 12.3(1.4), 1.20(13)e-07.
std::string with_error(double value, double error);

// The first trajectory that no longer shows the start of the chain, with a margin.
std::int64_t suggest_cut(const History& history);

}  // namespace trefoil::analysis
