#pragma once

#include <string_view>

namespace trefoil {

// How a field is stored. `half` is 16-bit fixed point with float arithmetic.
enum class Precision { full, single, half };

constexpr std::string_view name(Precision precision) {
  return precision == Precision::full ? "double" : precision == Precision::single ? "single" : "half";
}

}  // namespace trefoil
