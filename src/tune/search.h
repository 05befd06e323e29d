// The search for the cheapest plan.
#pragma once

#include "tune/candidates.h"
#include "tune/model.h"

namespace trefoil::tune {

struct Goal {
  double variance = 0;  // of dH, at most
  double strain = 0.6;  // at most
};

// Seconds per accepted trajectory, with a steep penalty for missing the goal.
double score(const Prediction& prediction, const Goal& goal);

// Simulated annealing over the splits, levels, schemes and steps. The same arguments give the same plan.
Plan find_plan(const Model& model, const Candidates& candidates, const Scales& scales, const Goal& goal);

}  // namespace trefoil::tune
