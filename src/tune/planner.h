// Draws plans and predictions from what has been measured. It does no work on the lattice.
#pragma once

#include "tune/search.h"
#include "tune/state.h"
#include "tune/tune.h"

namespace trefoil::tune {

// Only from this many sites on does multigrid pay, and do times say something of a larger lattice.
constexpr std::int64_t fewest_sites_to_time_multigrid = 1 << 17;

// "Here" is the input's lattice, and "there" the one that the plan is for: the same, but for --scale-to.
class Planner {
 public:
  // It follows the state's trials, but must be made anew when the survey or the force error changes.
  Planner(const Input& input, const Options& options, const Candidates& candidates, const State& state);

  // Both are calibrated by the trials.
  Prediction here(const Plan& plan) const;
  Prediction there(const Plan& plan) const;
  // Seconds per accepted trajectory there, with a penalty for missing the goal.
  double merit(const Plan& plan) const;

  // Only a scout's plan may hold candidates that are not yet measured.
  Plan search(Search kind) const;
  // The best of the plans that have been tried, with the steps that meet the goal.
  Plan conclusion() const;

  HmcSpec spec_here(const Plan& plan) const;
  Input input_there(const Plan& plan) const;
  double growth() const { return growth_; }

 private:
  Goal goal() const;
  Scales scales(const Plan* plan) const;
  Plan as_run_here(Plan plan) const;
  Model model_there();
  Model with_tolerances(std::vector<ForceProfile> profiles, const SharedCosts& shared) const;

  const Input& input_;
  const Options& options_;
  Candidates candidates_;  // with their tolerances
  const State& state_;
  Extents target_;
  double growth_;
  std::vector<ForceProfile> profiles_;
  Model there_;
  Model here_;
};

// Refuses a size that the input cannot have.
Input on_lattice(Input input, const Extents& size);

}  // namespace trefoil::tune
