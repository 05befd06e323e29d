// The search for the cheapest plan.
#pragma once

#include <functional>

#include "tune/candidates.h"
#include "tune/model.h"

namespace trefoil::tune {

struct Goal {
  double variance = 0;  // of dH, at most
  double strain = 0.6;  // at most
};

// Seconds per accepted trajectory, with a steep penalty for missing the goal.
double score(const Prediction& prediction, const Goal& goal);

// A scout is quicker, and may choose candidates that are only estimated.
enum class Search { scout, final };

// Simulated annealing over the splits, levels, solvers, schemes and steps. The same arguments give the same
// plan.
Plan find_plan(const Model& model, const Candidates& candidates, const Scales& scales, const Goal& goal,
               Search kind);

// Adds or takes a step on one or two levels, as long as that lowers `merit`.
Plan adjust_steps(Plan plan, const std::function<double(const Plan&)>& merit);

}  // namespace trefoil::tune
