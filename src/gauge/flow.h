// The Wilson flow, by Lüscher's third-order Runge-Kutta scheme (arXiv:1006.4518).
#pragma once

#include "lattice/gauge_field.h"

namespace trefoil {

struct FlowObservables {
  double plaquette;
  double energy;  // from the clover leaves, per site
  double charge;  // from the clover leaves, with epsilon_txyz = +1
};

// Flows a copy of the links, projected to SU(3). All calls are collective.
class WilsonFlow {
 public:
  explicit WilsonFlow(const GaugeField& start);

  void step(double size);
  FlowObservables observables() const;

 private:
  GaugeField links_;
  GaugeField next_;
  MomentumField exponent_;
};

}  // namespace trefoil
