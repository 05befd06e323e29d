// From the distribution of dH to the acceptance, and back.
#pragma once

#include <map>

namespace trefoil::tune {

// For a Gaussian dH in equilibrium, whose mean is half its variance.
double acceptance_at_variance(double variance);
double variance_at_acceptance(double acceptance);

struct Measured {
  double value = 0;
  double error = 0;
};

// By detailed balance the mean of this is the acceptance, for any distribution of dH, with far less noise
// than counting has.
double chance_of(double dh);

// The same from the change of H at several times of one trajectory, given as shares of its length from 0
// to 1. The error of H forgets its past within a step or two, so each stretch of half the length or more is
// one more sample of dH. `unforced` is the change of the terms without a force, which is known only for the
// whole.
double chance_along(const std::map<double, double>& energies, double unforced);

}  // namespace trefoil::tune
