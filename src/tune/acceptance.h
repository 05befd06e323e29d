// From the distribution of dH to the acceptance, and back.
#pragma once

#include <span>

namespace trefoil::tune {

// For a Gaussian dH in equilibrium, whose mean is half its variance.
double acceptance_at_variance(double variance);
double variance_at_acceptance(double acceptance);

struct Measured {
  double value = 0;
  double error = 0;
};

// The mean of 2 / (1 + exp|dH|). By detailed balance it is the acceptance for any distribution of dH, with
// far less noise than counting has. A dH that is not a number counts as rejected.
Measured acceptance_from(std::span<const double> dh);

}  // namespace trefoil::tune
