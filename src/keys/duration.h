// Lengths of time, as in SLURM's long forms or with a unit.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trefoil::config {

// "H:MM:SS", "D-HH:MM:SS", "24h", "90m" or "30s". Nothing for "90" or "12:30", whose units are a guess.
std::optional<double> to_seconds(std::string_view text);

std::string duration_text(double seconds);

}  // namespace trefoil::config
