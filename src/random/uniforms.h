// Uniform numbers for each site of this rank, from either generator.
#pragma once

#include <span>

#include "device/launch.h"
#include "lattice/lattice.h"
#include "random/parameters.h"
#include "random/philox.h"
#include "random/ranlux.h"

namespace trefoil {

struct UniformsView {
  TREFOIL_INLINE UniformPair operator()(Site s, int pair) const {
    if (serial == nullptr) return philox(geometry.global_index(s), pair);
    const std::int64_t place = s.x * strides.x + s.y * strides.y + s.z * strides.z + s.t * strides.t;
    const double* numbers = serial + (place * per_site + pair + pair);
    return {numbers[0], numbers[1]};
  }

  Geometry geometry;
  PhiloxDraw philox;
  const double* serial = nullptr;
  Site strides{};
  int per_site = 0;
};

// Makes this rank's part of tmLQCD's streams. The lattice is cut into blocks, each with a serial stream that
// visits its sites in the order t, x, y, z. An item is `length` sites along z, one stretch of one stream.
struct SerialLines {
  static std::string name() { return "RANLUX"; }
  Cost cost() const { return {.bytes = 8.0 * length * per_site, .flops = 1e4 + 30.0 * length * per_site}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int pieces = size.z / length;
    const int line = item / pieces;
    const int t = origin.t + line / (size.x * size.y);
    const int x = origin.x + line / size.y % size.x;
    const int y = origin.y + line % size.y;
    const int z = origin.z + item % pieces * length;
    const int stream = ((t / block.t * grid.x + x / block.x) * grid.y + y / block.y) * grid.z + z / block.z;
    const std::int64_t first_site =
        ((std::int64_t{t % block.t} * block.x + x % block.x) * block.y + y % block.y) * block.z + z % block.z;
    const int count = length * per_site;
    generators[stream].peek(first_site * per_site, count, numbers + std::int64_t{item} * count);
  }

  const Ranlux* generators;
  Site grid;    // of the blocks
  Site block;   // its extents
  Site origin;  // of this rank's sites
  Site size;
  int length;
  int per_site;
  double* numbers;
};

class Uniforms {
 public:
  static constexpr int no_direction = -1;

  Uniforms(const Lattice& lattice, const PhiloxDraw& draw) : view_{lattice.geometry(), draw} {}

  // Takes `per_site` numbers for each global site from the generator of its block of `grid`; or, given a
  // `flat` direction, for each site of one slice across it.
  Uniforms(const Lattice& lattice, std::span<Ranlux> generators, const Extents& grid, int per_site,
           int flat = no_direction);

  const UniformsView& view() const { return view_; }

 private:
  UniformsView view_;
  Buffer serial_;
};

// tmLQCD's seed for a chain or job that starts at `first_trajectory`. Blocks are numbered with z fastest.
std::uint32_t serial_seed(const RandomSettings& settings, std::int64_t first_trajectory, int block = 0);

}  // namespace trefoil
