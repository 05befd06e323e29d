#include "tune/step_shape.h"

#include <algorithm>
#include <cmath>

namespace trefoil::tune {

StepShape::StepShape(Scheme scheme, double lambda) {
  const Scheme repeated = is_tapered(scheme) ? Scheme::leapfrog : scheme;
  const Schedule one_step({1, {{repeated, 1, lambda}}});
  const Schedule two_steps({1, {{repeated, 2, lambda}}});
  evaluations_per_step_ = two_steps.force_evaluations()[0] - one_step.force_evaluations()[0];
  opening_evaluations_ = one_step.force_evaluations()[0] - evaluations_per_step_;

  // The momentum runs ahead of the exact one by lead * eps F, and gamma is the mean of lead^2 / 2.
  double time = 0;
  double lead = 0;
  for (const Step& step : one_step.steps()) {
    if (step.kind == Step::Kind::drift) {
      const double share = (std::pow(lead, 3) - std::pow(lead - step.size, 3)) / 6;
      gamma_ += share;
      gross_gamma_ += std::abs(share);
      time += step.size;
      lead -= step.size;
      ++drifts_;
      longest_drift_ = std::max(longest_drift_, step.size);
    } else {
      const Kick kick{time, step.kind == Step::Kind::kick ? step.sizes[0] : step.size, step.displacement};
      kicks_.push_back(kick);
      if (step.kind == Step::Kind::gradient_kick) ++gradient_kicks_;
      lead += kick.weight;
      gamma_ -= kick.weight * kick.displacement / 2;
    }
  }

  if (is_tapered(scheme)) {  // it opens with a drift, where leapfrog has a kick
    opening_evaluations_ = 0;
    opening_drifts_ = 1;
  }
  if (scheme == Scheme::tapered_fg) {
    gradient_kicks_ = 1;
    ++evaluations_per_step_;
  }

  constexpr double resolution = 0.01;
  while (is_stable(stability_limit_ + resolution)) stability_limit_ += resolution;
}

// Follows both columns of the oscillator's transfer matrix, whose trace decides. A force gradient would
// raise the limit for an oscillator, but it does not for a gauge field, and is left out.
bool StepShape::is_stable(double x) const {
  double trace = 0;
  for (const bool from_position : {true, false}) {
    double q = from_position ? 1 : 0;
    double p = 1 - q;
    double time = 0;
    for (const Kick& kick : kicks_) {
      q += (kick.time - time) * p;
      p -= kick.weight * x * x * q;
      time = kick.time;
    }
    trace += from_position ? q + (1 - time) * p : p;
  }
  return std::abs(trace) <= 2;
}

std::complex<double> StepShape::quadrature_error(double x) const {
  std::complex<double> error = integral_of_wave(x);
  for (const Kick& kick : kicks_) error -= kick.weight * std::polar(1.0, x * kick.time);
  return error;
}

std::complex<double> integral_of_wave(double x) { return std::sin(x / 2) / (x / 2) * std::polar(1.0, x / 2); }

}  // namespace trefoil::tune
