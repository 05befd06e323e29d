#pragma once

#include <cstdint>
#include <optional>

#include "lattice/partition.h"

namespace trefoil {

enum class Generator { philox, ranlux };

struct RandomSettings {
  Generator generator = Generator::philox;
  std::uint64_t seed = 123456;  // below 2^31 for ranlux
  int ranlux_level = 1;
  // tmLQCD's process grid, in x, y, z, t. Each of its blocks has a RANLUX stream, whatever our own grid is.
  Extents ranlux_grid{1, 1, 1, 1};
};

// Why tmLQCD cannot run a lattice of this size on this grid.
constexpr std::optional<const char*> ranlux_grid_flaw(const Extents& grid, const Extents& size) {
  for (int mu = 0; mu < 4; ++mu) {
    if (size[mu] % grid[mu] != 0) return "this grid does not divide the lattice";
  }
  const Extents block = Partition{size, grid}.local();
  if (block[2] % 2 != 0) return "tmLQCD needs an even extent in z on each rank";
  if ((block[0] & block[1] & block[3] & 1) != 0)
    return "tmLQCD needs an even extent in x, y or t on each rank";
  return std::nullopt;
}

}  // namespace trefoil
