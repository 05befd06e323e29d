// Wilson loops, the gauge action and its force. All are collective.
#pragma once

#include <array>

#include "gauge/parameters.h"
#include "lattice/gauge_field.h"

namespace trefoil {

// Means of Re tr / 3, which are 1 on the unit field.
struct LoopAverages {
  double plaquette = 0;
  double rectangle = 0;
  std::array<double, 6> planes{};  // the plaquettes of tx, ty, tz, xy, xz, yz
};

LoopAverages loop_averages(const GaugeField& links);

inline double plaquette(const GaugeField& links) { return loop_averages(links).plaquette; }

double gauge_action(const GaugeField& links, const GaugeAction& action);

// p <- p - h F, with F_a the derivative of the action for U -> exp(i omega_a lambda_a) U.
void gauge_kick(MomentumField& momenta, const GaugeField& links, const GaugeAction& action, double h);

}  // namespace trefoil
