// A plan that is being tried on real trajectories.
#pragma once

#include <string>
#include <vector>

#include "config/input.h"
#include "tune/acceptance.h"
#include "tune/model.h"

namespace trefoil::tune {

struct Trial {
  Plan plan;
  Input input;
  Prediction predicted;  // before its first trajectory
  std::vector<double> dh;
  std::vector<double> seconds;  // of the trajectories without a check

  Measured acceptance() const { return acceptance_from(dh); }
  bool has_spike() const;
  // The prediction, corrected by what was measured.
  Prediction belief() const;
};

// "level 1: 2 x 2mn (0.19): light det 0.1, heavy poles 0-3", a line for each level, outermost first.
std::string describe_levels(const HmcSpec& spec);

// Predicted and measured cost and acceptance, before and after.
std::string comparison_table(const Trial& before, const Trial& after);

}  // namespace trefoil::tune
