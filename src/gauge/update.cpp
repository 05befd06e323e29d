#include "gauge/update.h"

#include "communication/sums.h"
#include "gauge/update_kernels.h"

namespace trefoil {
namespace {

double sum_of_squares(const MomentumField& field, double* maximum) {
  return sum(AlgebraSquares{field.view(), field.lattice().volume(), maximum}, link_items(field.lattice()))[0];
}

}  // namespace

void cold_start(GaugeField& links) {
  launch(ResetLinks{links.write_projected(), true}, link_items(links.lattice()));
}

void project_to_su3(GaugeField& links) {
  launch(ResetLinks{links.write_projected(), false}, link_items(links.lattice()));
}

void drift(GaugeField& links, const MomentumField& momenta, double h) {
  launch(Drift{links.write_projected(), momenta.view(), h}, link_items(links.lattice()));
}

void kick(MomentumField& momenta, const MomentumField& force, double h) {
  launch(Kick{momenta.write(), force.view(), force.lattice().volume(), h}, link_items(force.lattice()));
}

double kinetic_energy(const MomentumField& momenta) { return sum_of_squares(momenta, nullptr) / 2; }

SquaredForce squared_force(const MomentumField& force) {
  const Maximum maximum;
  const double total = sum_of_squares(force, maximum.address());
  return {total / static_cast<double>(4 * force.lattice().global_volume()), maximum.collect()};
}

double link_distance(const GaugeField& a, const GaugeField& b) {
  const double total = sum(LinkDistance{a.read(), b.read()}, link_items(a.lattice()))[0];
  return total / static_cast<double>(12 * a.lattice().global_volume());
}

}  // namespace trefoil
