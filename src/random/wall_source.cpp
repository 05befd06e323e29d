#include "random/wall_source.h"

#include <cstdlib>

#include "random/noise_kernels.h"

namespace trefoil {
namespace {

Uniforms wall_uniforms(const Lattice& lattice, const RandomSettings& settings, const Wall& wall) {
  const bool temporal = wall.direction == time_direction;
  if (settings.generator == Generator::philox) {
    const Purpose purpose = temporal ? Purpose::correlator_source : Purpose::pion_norm_source;
    return {lattice, PhiloxDraw{settings.seed, wall.trajectory, wall.sample, purpose}};
  }
  // tmLQCD's seed, which overflows in 32 bits and leaves the input's seed out of the pion norm.
  const auto wrapped = static_cast<std::int32_t>((temporal ? settings.seed : 1) + wall.sample +
                                                 std::int64_t{970} * wall.slice + 5300 * wall.trajectory);
  Ranlux generator = Ranlux::ranlxd(2, static_cast<std::uint32_t>(std::abs(std::int64_t{wrapped})));
  return {lattice, std::span(&generator, 1), {1, 1, 1, 1}, WallNoise::numbers_per_site, wall.direction};
}

}  // namespace

int random_slice(const RandomSettings& settings, const Wall& wall, int extent, std::int64_t first_trajectory,
                 std::int64_t earlier_slices) {
  if (settings.generator == Generator::philox) {
    const Purpose purpose =
        wall.direction == time_direction ? Purpose::correlator_slice : Purpose::pion_norm_slice;
    return static_cast<int>(extent *
                            PhiloxDraw{settings.seed, wall.trajectory, wall.sample, purpose}(0, 0)[0]);
  }
  Ranlux slices = Ranlux::ranlxs(settings.ranlux_level - 1, serial_seed(settings, first_trajectory));
  slices.seek(earlier_slices);
  return static_cast<int>(static_cast<float>(extent) * static_cast<float>(slices.next()));
}

void wall_source(Spinor& even, Spinor& odd, const RandomSettings& settings, const Wall& wall) {
  const Lattice& lattice = even.lattice();
  even.require({.parity = Parity::even});
  odd.require({});
  const Uniforms uniforms = wall_uniforms(lattice, settings, wall);
  launch(WallNoise{uniforms.view(), even.write(), Parity::even, wall.direction, wall.slice},
         lattice.half_volume());
  launch(WallNoise{uniforms.view(), odd.write(), Parity::odd, wall.direction, wall.slice},
         lattice.half_volume());
}

}  // namespace trefoil
