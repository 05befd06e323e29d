// All that a tuning has measured, from which a later job goes on.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tune/survey.h"
#include "tune/trial.h"

namespace trefoil::tune {

struct State {
  std::string subject;  // what is tuned: the input's physics and algorithm, and the lattice to scale to
  double spent = 0;     // seconds, in all jobs
  double spent_on_survey = 0;
  double usual_budget = 0;
  std::int64_t draws = 0;  // of random numbers
  bool has_facts = false;
  bool has_raced = false;
  int rounds = 0;  // of the survey, that are complete
  QuarkFacts facts;
  Survey survey;
  double force_error = 0;   // the norm that each force's error may have
  double largest_ddh = -1;  // at that force error; negative until it is checked
  Trial before;             // the input's own trajectories
  std::vector<Trial> trials;
  int current = -1;  // the trial that the next trajectory adds to
};

// Collective. Nothing if there is no such file; an InputError if it is of another subject or a later version.
std::optional<State> read_state(const std::filesystem::path& file, const std::string& subject);

// Collective. The file is replaced whole, or not at all.
void write_state(const std::filesystem::path& file, const State& state);

}  // namespace trefoil::tune
