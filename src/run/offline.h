// One job of `measure`: the monitors, on stored configurations.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/errors.h"
#include "config/input.h"
#include "run/stopping.h"

namespace trefoil {

// Collective, after the back end has started. Adds to the monitors' files and the run.h5 in `folder` what
// they lack of these configurations, until all are done or `stop` says otherwise.
ExitCode measure_configurations(const Input& input, const std::vector<std::string>& files,
                                const std::filesystem::path& folder, StopConditions& stop);

}  // namespace trefoil
