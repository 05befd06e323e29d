#pragma once

#include <fmt/core.h>

#include <string>

namespace trefoil::tune {

// To two significant digits, so that it reads well in the YAML.
inline double tidy(double value) { return std::stod(fmt::format("{:.1e}", value)); }

}  // namespace trefoil::tune
