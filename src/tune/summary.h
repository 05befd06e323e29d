// The result of a tuning, and its words for the user.
#pragma once

#include <string>

#include "tune/planner.h"

namespace trefoil::tune {

// "level 1: 2 x 2mn (0.19): light det 0.1, heavy poles 0-3", a line for each level, outermost first.
std::string describe_levels(const HmcSpec& spec);

Outcome conclude(const Input& input, const Options& options, const Planner& planner, const State& state);

}  // namespace trefoil::tune
