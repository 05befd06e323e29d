// What this executable was built from.
#pragma once

#include <string>

namespace trefoil {

// "trefoil 0.1.0 (commit 1a2b3c4)"
std::string version();

// The version, back ends, compiler and libraries, a line each.
std::string build_description();

}  // namespace trefoil
