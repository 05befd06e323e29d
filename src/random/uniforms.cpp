#include "random/uniforms.h"

namespace trefoil {

Uniforms::Uniforms(const Lattice& lattice, Ranlux& generator, int per_site, int flat)
    : Uniforms(lattice, {}) {
  Extents global = lattice.partition().global;
  Extents origin = lattice.partition().origin();
  Extents size = lattice.partition().local();
  if (flat != no_direction) {
    global[flat] = size[flat] = 1;
    origin[flat] = 0;
  }
  serial_ = Buffer(sizeof(double) * per_site * volume(size));
  launch(SerialLines{generator, as_site(global), as_site(origin), as_site(size), per_site,
                     serial_.data<double>()},
         size[0] * size[1] * size[3]);
  generator.skip(volume(global) * per_site);

  Extents strides{size[1] * size[2], size[2], 1, size[0] * size[1] * size[2]};
  if (flat != no_direction) strides[flat] = 0;
  view_.serial = serial_.data<double>();
  view_.strides = as_site(strides);
  view_.per_site = per_site;
}

std::uint32_t serial_seed(const RandomSettings& settings, std::int64_t first_trajectory) {
  constexpr std::uint64_t modulus = (std::uint64_t{1} << 31) - 1;
  const auto seed = static_cast<std::uint32_t>((settings.seed ^ first_trajectory) % modulus);
  return seed == 0 ? 1 : seed;
}

}  // namespace trefoil
