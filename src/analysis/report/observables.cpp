#include "analysis/report/observables.h"

#include <cmath>
#include <numeric>

namespace trefoil::analysis {

int half_time_extent(std::span<const double> correlators) {
  return static_cast<int>(correlators.size()) / 2 - 1;
}

double pcac_mass(std::span<const double> correlators, Plateau plateau) {
  if (half_time_extent(correlators) < 3) return NAN;  // both neighbours of t = 1 vanish by symmetry
  const auto pa = correlators.last(correlators.size() / 2);
  double sum = 0;
  for (int t = plateau.first; t <= plateau.last; ++t) sum += (pa[t - 1] - pa[t + 1]) / (4 * correlators[t]);
  return sum / (plateau.last - plateau.first + 1);
}

double pion_mass(std::span<const double> correlators, Plateau plateau) {
  const double fall = std::log(correlators[plateau.first] / correlators[plateau.last + 1]);
  if (!(fall > 0) || std::isinf(fall)) return NAN;
  const int far = half_time_extent(correlators) - plateau.first;
  const int near = half_time_extent(correlators) - plateau.last - 1;
  const auto log_cosh = [](double x) { return x + std::log1p(std::exp(-2 * x)); };  // up to ln 2
  double low = 0;
  double high = (fall + 1) / (far - near);
  for (int bisection = 0; bisection < 64; ++bisection) {
    const double mass = std::midpoint(low, high);
    (log_cosh(mass * far) - log_cosh(mass * near) < fall ? low : high) = mass;
  }
  return low;
}

double flow_time_at_reference(std::span<const double> times, std::span<const double> curve) {
  for (std::size_t i = 1; i < times.size(); ++i) {
    if (curve[i - 1] < flow_reference && curve[i] >= flow_reference) {
      return std::lerp(times[i - 1], times[i], (flow_reference - curve[i - 1]) / (curve[i] - curve[i - 1]));
    }
  }
  return NAN;
}

}  // namespace trefoil::analysis
