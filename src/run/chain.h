// One job of a Markov chain.
#pragma once

#include <filesystem>

#include "base/errors.h"
#include "config/input.h"
#include "run/stopping.h"

namespace trefoil {

// Collective, after the back end has started. Starts the chain in `folder`, or continues it, until it is
// complete or `stop` says otherwise.
ExitCode run_chain(const Input& input, const std::filesystem::path& folder, StopConditions& stop);

}  // namespace trefoil
