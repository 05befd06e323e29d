#include "tune/acceptance.h"

#include <cmath>
#include <numeric>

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

double chance_of(double dh) { return 2 / (1 + std::exp(std::abs(dh))); }

double chance_along(const std::map<double, double>& energies, double unforced) {
  constexpr double shortest_stretch = 0.499;
  double total = 0;
  int stretches = 0;
  for (const auto& [start, first] : energies) {
    for (const auto& [end, last] : energies) {
      if (end - start < shortest_stretch) continue;
      total += chance_of(last - first + unforced);
      ++stretches;
    }
  }
  return total / stretches;
}

}  // namespace trefoil::tune
