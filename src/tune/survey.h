// Measures the profiles of candidates, and times their solvers.
#pragma once

#include <vector>

#include "tune/candidates.h"
#include "tune/stretch.h"

namespace trefoil::tune {

// The relative residuals at which the profiles, and so their costs, are measured. A polynomial's error is a
// smooth function of the links, so it hardly disturbs a difference.
constexpr double survey_tolerance = 1e-7;
constexpr double polynomial_survey_tolerance = 1e-5;

// The same bounds, as relative ones.
SolverSettings relative_settings(SolverSettings settings, std::int64_t volume);

// Seconds for one force by each solver, on the same field; 0 where it was not tried.
struct Race {
  double cg = 0;
  double multigrid = 0;
};

// What is known of one candidate.
struct Tally {
  std::vector<ForceProfile> samples;  // with the cost of the solver that was used
  int round = 0;                      // of the last sample, from 1
  Race race;                          // only for the narrowest candidate that starts at a node
};

struct Survey {
  std::vector<Tally> tallies;  // for each candidate
  SharedCosts shared;
};

// Collective. Times CG against multigrid along each ladder of rho, and what multigrid's solves share. Where
// CG is quick, multigrid is tried only if `insist`.
void race_solvers(Survey& survey, const Candidates& candidates, Workbench& bench, bool insist);

// One round of samples, on the bench's present field. Every call is collective, and leaves the field as it
// was.
class Surveyor {
 public:
  Surveyor(Survey& survey, const Candidates& candidates, Workbench& bench);

  void measure(int candidate);

 private:
  MonomialSpec spec_to_measure(int candidate) const;

  Survey& survey_;
  const Candidates& candidates_;
  Workbench& bench_;
  Stretch stretch_;
};

}  // namespace trefoil::tune
