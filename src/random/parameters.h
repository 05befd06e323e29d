#pragma once

#include <cstdint>

namespace trefoil {

enum class Generator { philox, ranlux };

struct RandomSettings {
  Generator generator = Generator::philox;
  std::uint64_t seed = 123456;  // below 2^31 for ranlux
  int ranlux_level = 1;
};

}  // namespace trefoil
