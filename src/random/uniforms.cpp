#include "random/uniforms.h"

#include <numeric>

namespace trefoil {

Uniforms::Uniforms(const Lattice& lattice, std::span<Ranlux> generators, const Extents& grid, int per_site,
                   int flat)
    : Uniforms(lattice, {}) {
  Extents global = lattice.partition().global;
  Extents origin = lattice.partition().origin();
  Extents size = lattice.partition().local();
  if (flat != no_direction) {
    global[flat] = size[flat] = 1;
    origin[flat] = 0;
  }
  serial_ = Buffer(sizeof(double) * per_site * volume(size));
  const Extents block = Partition{global, grid}.local();
  const int length = std::gcd(size[2], block[2]);  // so that a stretch leaves neither a block nor this rank
  const Buffer states = uploaded<Ranlux>(generators);
  launch(SerialLines{states.data<Ranlux>(), as_site(grid), as_site(block), as_site(origin), as_site(size),
                     length, per_site, serial_.data<double>()},
         static_cast<int>(volume(size) / length));
  for (Ranlux& generator : generators) generator.skip(volume(block) * per_site);

  Extents strides{size[1] * size[2], size[2], 1, size[0] * size[1] * size[2]};
  if (flat != no_direction) strides[flat] = 0;
  view_.serial = serial_.data<double>();
  view_.strides = as_site(strides);
  view_.per_site = per_site;
}

std::uint32_t serial_seed(const RandomSettings& settings, std::int64_t first_trajectory, int block) {
  constexpr std::uint64_t modulus = (std::uint64_t{1} << 31) - 1;
  const std::uint64_t offset = block * (modulus / volume(settings.ranlux_grid));
  const auto seed = static_cast<std::uint32_t>(((settings.seed ^ first_trajectory) + offset) % modulus);
  return seed == 0 ? 1 : seed;
}

}  // namespace trefoil
