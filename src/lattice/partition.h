// The global lattice and this rank's block of it. Directions 0 to 3 are x, y, z, t.
#pragma once

#include <array>
#include <cstdint>

namespace trefoil {

using Extents = std::array<int, 4>;

constexpr int time_direction = 3;

// With its halos. So many would take 800 GB.
constexpr std::int64_t most_sites_of_a_rank = 100'000'000;

constexpr std::int64_t volume(const Extents& e) { return std::int64_t{e[0]} * e[1] * e[2] * e[3]; }

// Sites and ranks are numbered with x running fastest, as in ILDG files.
constexpr std::int64_t lexicographic(const Extents& x, const Extents& e) {
  return x[0] + e[0] * (x[1] + e[1] * (x[2] + std::int64_t{e[2]} * x[3]));
}

constexpr Extents coordinates(std::int64_t index, const Extents& e) {
  Extents x{};
  for (int mu = 0; mu < 4; ++mu) {
    x[mu] = static_cast<int>(index % e[mu]);
    index /= e[mu];
  }
  return x;
}

struct Partition {
  Extents global;
  Extents grid{1, 1, 1, 1};  // ranks along each direction; every local extent is even
  int rank = 0;

  constexpr Extents local() const {
    return {global[0] / grid[0], global[1] / grid[1], global[2] / grid[2], global[3] / grid[3]};
  }

  // Global coordinates of this rank's first site.
  constexpr Extents origin() const {
    Extents x = coordinates(rank, grid);
    for (int mu = 0; mu < 4; ++mu) x[mu] *= local()[mu];
    return x;
  }

  constexpr int neighbour(int mu, int step) const {
    Extents x = coordinates(rank, grid);
    x[mu] = (x[mu] + step + grid[mu]) % grid[mu];
    return static_cast<int>(lexicographic(x, grid));
  }
};

}  // namespace trefoil
