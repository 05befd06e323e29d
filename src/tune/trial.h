// A plan that is being tried on real trajectories, and what all trials together say of the model.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tune/acceptance.h"
#include "tune/model.h"

namespace trefoil::tune {

struct Trial {
  Plan plan;
  Prediction predicted;  // before its first trajectory
  std::vector<double> dh{};
  std::vector<double> chances{};  // of acceptance, from each trajectory's energies along the way
  std::vector<double> seconds{};  // of the trajectories without a check

  Measured acceptance() const;
  // How many independent values of dH would tell as much.
  double evidence() const;
  bool has_spike() const;
};

// The factors that take the model's prediction for `plan` to what the trials make likely. Those of the plan
// itself count fully, and others the less the more they differ. Without a plan, it is for a new one.
Scales calibration(std::span<const Trial> trials, const std::function<Prediction(const Plan&)>& model,
                   const Plan* plan);

}  // namespace trefoil::tune
