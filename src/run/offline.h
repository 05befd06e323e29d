// The monitors, on stored configurations.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "config/input.h"

namespace trefoil {

// Collective, after the back end has started. Writes the monitors' files and a run.h5 into `folder`.
void measure_configurations(const Input& input, const std::vector<std::string>& files,
                            const std::filesystem::path& folder);

}  // namespace trefoil
