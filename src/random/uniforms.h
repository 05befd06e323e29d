// Uniform numbers for each site of this rank, from either generator.
#pragma once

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

// Makes this rank's part of a serial stream that visits the sites in the order t, x, y, z. An item is a line
// along z, which is one stretch of the stream.
struct SerialLines {
  static std::string name() { return "RANLUX"; }
  Cost cost() const { return {.bytes = 8.0 * size.z * per_site, .flops = 1e4 + 30.0 * size.z * per_site}; }

  TREFOIL_INLINE void operator()(int line) const {
    const std::uint64_t t = origin.t + line / (size.x * size.y);
    const int x = origin.x + line / size.y % size.x;
    const int y = origin.y + line % size.y;
    const int count = size.z * per_site;
    const std::uint64_t first_site = ((t * global.x + x) * global.y + y) * global.z + origin.z;
    generator.peek(first_site * per_site, count, numbers + std::int64_t{line} * count);
  }

  Ranlux generator;
  Site global;
  Site origin;
  Site size;
  int per_site;
  double* numbers;
};

class Uniforms {
 public:
  static constexpr int no_direction = -1;

  Uniforms(const Lattice& lattice, const PhiloxDraw& draw) : view_{lattice.geometry(), draw} {}

  // Takes `per_site` numbers for each global site from `generator`; or, given a `flat` direction, for each
  // site of one slice across it.
  Uniforms(const Lattice& lattice, Ranlux& generator, int per_site, int flat = no_direction);

  const UniformsView& view() const { return view_; }

 private:
  UniformsView view_;
  Buffer serial_;
};

// tmLQCD's seed for a chain or job that starts at `first_trajectory`.
std::uint32_t serial_seed(const RandomSettings& settings, std::int64_t first_trajectory);

}  // namespace trefoil
