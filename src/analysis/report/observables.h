// Masses and scales, as functions of mean correlators and flows. Each is NaN where it is not defined.
#pragma once

#include <span>

namespace trefoil::analysis {

// Distances from the source, inclusive, with 1 <= first <= last < T/2.
struct Plateau {
  int first = 0;
  int last = 0;
};

// `correlators` holds PP(0..T/2), then PA(0..T/2).
int half_time_extent(std::span<const double> correlators);

// The plateau's mean of [PA(t-1) - PA(t+1)] / 4 PP(t).
double pcac_mass(std::span<const double> correlators, Plateau plateau);

// The mass m for which cosh m(T/2 - t) falls as PP does from t = first to t = last + 1.
double pion_mass(std::span<const double> correlators, Plateau plateau);

// t0 and w0^2 are the flow times at which t^2 E and W reach this value.
constexpr double flow_reference = 0.3;
double flow_time_at_reference(std::span<const double> times, std::span<const double> curve);

}  // namespace trefoil::analysis
