// The energy error of a tapered level, whose force is taken to come from many independent springs.
//
// A spring has the action k x^2 / 2. The levels below move its end x as if that were a sum of oscillators,
// with the correlation C(t) = <x(t) x(0)>. An impulse J then changes x by J C'(t) at the time t after it. So
// everything is linear in the free motion at the times of the kicks, and dH is a quadratic form A in those
// Gaussian variables. With their covariance S, var(dH) = 2 tr (A S)^2, to all orders in the step and in k.
#pragma once

#include "hmc/schedule.h"

namespace trefoil::tune {

// nu^a exp(-nu / b), over the frequencies nu of the power p.F.
struct PowerSpectrum {
  double a = 0;
  double b = 0;
};

// var(dH) over F^2, for a schedule with one level, a > 1 and k > 0.
double variance_of_springs(const Schedule& schedule, const PowerSpectrum& spectrum, double k);

}  // namespace trefoil::tune
