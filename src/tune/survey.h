// Measures the profile of every candidate, on one field after another.
#pragma once

#include <vector>

#include "tune/candidates.h"
#include "tune/workbench.h"

namespace trefoil::tune {

// The relative residual at which the profiles, and so their costs, are measured.
constexpr double survey_tolerance = 1e-7;

// The cost of a solve to this relative residual, over that of one in the survey.
double solve_cost_factor(double tolerance);

// The same bounds, as relative ones: a source has a norm of about sqrt(6 V).
SolverSettings relative_settings(SolverSettings settings, std::int64_t volume);

class Survey {
 public:
  Survey(const Candidates& candidates, const GaugeAction& gauge);

  // Collective. Adds the bench's field, with fresh momenta and pseudofermions, and leaves the field as it
  // was.
  void sample(Workbench& bench);

  int samples() const { return samples_; }
  Model model(double length) const;
  // For each candidate, the norm of its force's error over the tolerance.
  std::vector<double> force_errors() const;

  // Times are the least seen, which leaves out the tuning of launches.
  struct Tally {
    ForceProfile sums;
    double error_squared = 0;
    double iterations = 0;  // of one force in each sample, summed
    double seconds_per_iteration = INFINITY;
    double heat_bath_seconds = INFINITY;
    double action_factor = 1;  // from the survey's tolerance to that of the action
  };

 private:
  const Candidates& candidates_;
  GaugeAction gauge_;
  std::vector<Tally> tallies_;
  SharedCosts shared_{INFINITY, INFINITY};
  int samples_ = 0;
};

}  // namespace trefoil::tune
