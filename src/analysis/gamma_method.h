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

// The history must not be empty.
Estimate estimate_mean(const History& history);

// `function` of the means of several observables; samples[i] holds all of them on trajectories[i].
// The value is NaN if the function is not defined at the means.
using FunctionOfMeans = std::function<double(std::span<const double>)>;
Estimate estimate_function(std::span<const std::int64_t> trajectories,
                           std::span<const std::vector<double>> samples, const FunctionOfMeans& function);

double mean_of(std::span<const double> values);
double median_of(std::vector<double> values);

// 0.67156(29), 12.3(1.4), 1.20(13)e-07.
std::string with_error(double value, double error);

// The first trajectory that no longer shows the start of the chain, with a margin.
std::int64_t suggest_cut(const History& history);

}  // namespace trefoil::analysis
