#include "tune/acceptance.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/gamma_method.h"

namespace trefoil::tune {

double acceptance_at_variance(double variance) { return std::erfc(std::sqrt(variance / 8)); }

double variance_at_acceptance(double acceptance) {
  double low = 0;
  double high = 100;
  for (int bisection = 0; bisection < 60; ++bisection) {
    const double variance = std::midpoint(low, high);
    (acceptance_at_variance(variance) > acceptance ? low : high) = variance;
  }
  return high;
}

Measured acceptance_from(std::span<const double> dh) {
  History chances;
  for (const double value : dh) {
    chances.add(std::ssize(chances.values), std::isnan(value) ? 0 : 2 / (1 + std::exp(std::abs(value))));
  }
  const analysis::Estimate mean = analysis::estimate_mean(chances);
  return {mean.value, mean.error};
}

}  // namespace trefoil::tune
