// A short stretch of molecular dynamics, along which the force of one candidate after another is measured.
// The gauge force alone drives it, so it is cheap to go through again for each.
#pragma once

#include <functional>

#include "hmc/term.h"
#include "tune/force_profile.h"
#include "tune/workbench.h"

namespace trefoil::tune {

// Adds the force on the present links to a field of zeros.
using ForceFunction = std::function<void(MomentumField&, ForceUse)>;

class Stretch {
 public:
  // It starts on the bench's field. `fermion_force` is that of the whole action, with fresh pseudofermions.
  Stretch(Workbench& bench, const GaugeAction& gauge, const ForceFunction& fermion_force);

  // All but the costs. `error` is the distance of the probe's force from the kick's. Leaves the links as they
  // were.
  ForceProfile profile(const ForceFunction& force);

 private:
  void follow(ForceProfile& profile, const ForceFunction& force, const MomentumField& first);
  void add_curvatures(ForceProfile& profile, const ForceFunction& force, const MomentumField& first);

  GaugeField& links_;
  GaugeAction gauge_;
  GaugeField start_;
  MomentumField first_momenta_;
  // A unit vector along the mean fermion force, plus noise that is orthogonal to any other force.
  MomentumField mean_direction_;
};

}  // namespace trefoil::tune
