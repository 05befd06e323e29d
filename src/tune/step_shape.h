// What the model needs to know of one step of an integration scheme. Times are in units of the step.
// For a tapered scheme it is a step between the ends, and springs.h gives the errors.
#pragma once

#include <complex>
#include <vector>

#include "hmc/schedule.h"

namespace trefoil::tune {

class StepShape {
 public:
  StepShape(Scheme scheme, double lambda);

  int drifts_per_step() const { return drifts_; }
  int drifts(int steps) const { return steps * drifts_ + opening_drifts_; }
  double longest_drift() const { return longest_drift_; }
  double force_evaluations(double steps) const {
    return steps * evaluations_per_step_ + opening_evaluations_;
  }

  // On different links; the displacement of a force gradient is too small to count.
  double kicks(double steps) const { return force_evaluations(steps) - probes(steps); }

  double probes(double steps) const { return steps * gradient_kicks_; }

  // The kicks are a quadrature rule. This is its error on exp(i x t) over the step, 0 <= t <= 1.
  std::complex<double> quadrature_error(double x) const;

  // The shadow Hamiltonian has a term gamma eps^2 F^2, of which the gross size is that before cancellations.
  double gamma() const { return gamma_; }
  double gross_gamma() const { return gross_gamma_; }

  // The smallest eps omega at which a harmonic oscillator blows up.
  double stability_limit() const { return stability_limit_; }

 private:
  struct Kick {
    double time;
    double weight;
    double displacement;  // of a force-gradient kick
  };

  bool is_stable(double x) const;

  std::vector<Kick> kicks_;
  int drifts_ = 0;
  int opening_drifts_ = 0;
  double longest_drift_ = 0;
  int evaluations_per_step_ = 0;
  int opening_evaluations_ = 0;
  int gradient_kicks_ = 0;
  double gamma_ = 0;
  double gross_gamma_ = 0;
  double stability_limit_ = 0;
};

// The integral of exp(i x t) over 0 <= t <= 1, for x > 0.
std::complex<double> integral_of_wave(double x);

}  // namespace trefoil::tune
