// Philox4x32-10: a number is a function of the seed and of what it is for.
#pragma once

#include "device/portable.h"

#define R123_USE_SSE 0
#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#include <Random123/philox.h>

namespace trefoil {

// These values and the layout of the counter define the chain of a seed. They must never change.
enum class Purpose : std::uint32_t {
  hot_start = 0,
  quark_noise = 1,
  momenta = 2,
  accept = 3,
  correlator_slice = 4,
  correlator_source = 5,
  pion_norm_slice = 6,
  pion_norm_source = 7,
  null_vectors = 8,
};

using UniformPair = std::array<double, 2>;

struct PhiloxDraw {
  std::uint64_t seed;
  std::int64_t trajectory;  // 40 bits
  int number;               // of the draw within the trajectory; 24 bits
  Purpose purpose;

  // Two numbers of 53 bits in [0, 1), for a global site (48 bits) and a pair within it (8 bits).
  TREFOIL_INLINE UniformPair operator()(std::int64_t site, int pair) const {
    const auto word = [](auto value) { return static_cast<std::uint32_t>(value); };
    const philox4x32_ctr_t counter{{word(site), word(site >> 32) | word(pair) << 16 | word(purpose) << 24,
                                    word(trajectory), (word(trajectory >> 32) & 0xffU) | word(number) << 8}};
    const philox4x32_ctr_t bits = philox4x32_R(10, counter, {{word(seed), word(seed >> 32)}});
    const auto unit = [](std::uint64_t high, std::uint64_t low) {
      return 0x1p-53 * static_cast<double>((high << 32 | low) >> 11);
    };
    return {unit(bits.v[0], bits.v[1]), unit(bits.v[2], bits.v[3])};
  }
};

}  // namespace trefoil
