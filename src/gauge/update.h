// Changing links and momenta, and their sizes. The functions that return a number are collective.
#pragma once

#include "lattice/gauge_field.h"

namespace trefoil {

void cold_start(GaugeField& links);

void project_to_su3(GaugeField& links);

// U <- exp(i h sum_a p_a lambda_a) U, projected to SU(3).
void drift(GaugeField& links, const MomentumField& momenta, double h);

// p <- p - h F
void kick(MomentumField& momenta, const MomentumField& force, double h);

// The sum of p_a^2 / 2.
double kinetic_energy(const MomentumField& momenta);

// Of sum_a F_a^2, over the links.
struct SquaredForce {
  double mean;
  double max;
};
SquaredForce squared_force(const MomentumField& force);

// The Frobenius norms of the links' differences, summed and divided by 12 V: tmLQCD's ddU.
double link_distance(const GaugeField& a, const GaugeField& b);

}  // namespace trefoil
