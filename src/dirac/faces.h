// Projected spinors, as the hopping term uses them and as they cross to another rank.
#pragma once

#include "dirac/spin.h"

namespace trefoil {

// In 16 bits the projection h = u + C l is done in integers, so that a halo can hold it exactly in 17 bits.
// The l are the low halves of the words. The u are the whole words, of which a hop takes the high halves: it
// rounds each down, and adds 1/2.
namespace fixed_projection {

using Integers = std::array<std::int32_t, 12>;  // real and imaginary parts in turn

// offset + weight * (h - 1/2), in units of the low halves.
template <int Face>
TREFOIL_INLINE Integers of(const std::array<FixedPair, 12>& words, int weight, std::int32_t offset) {
  Integers h;
  TREFOIL_UNROLL
  for (int k = 0; k < 12; ++k) {
    const int i = k / 2;
    const int turns = power(Face, i / 3);
    const int lower = 2 * (3 * partner(Face, i / 3) + i % 3) + (k + turns) % 2;
    const bool negative = ((turns + 1 - k % 2) & 2) != 0;
    h[k] = add_halves(static_cast<std::int32_t>(words[k]), weight, static_cast<std::int32_t>(words[lower]),
                      negative ? -weight : weight, offset);
  }
  return h;
}

// One step in the last bit of this float is 2^15, half a low half. So adding 2 h to its bits converts h.
constexpr float converter = 0x1.8p38F;
constexpr std::int32_t converter_bits = (127 + 38) << 23 | 1 << 22;

TREFOIL_INLINE HalfSpinor<float> converted(const Integers& bits) {
  HalfSpinor<float> h;
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i)
    h[i] = {bits_as<float>(bits[2 * i]) - converter, bits_as<float>(bits[2 * i + 1]) - converter};
  return h;
}

}  // namespace fixed_projection

// In the units of SpinorView::unscaled.
template <class Real>
struct ScaledProjection {
  HalfSpinor<Real> unscaled;
  Real scale;
};

template <int Face>
TREFOIL_INLINE ScaledProjection<float> projection_of(const SpinorView<Precision::half>& field, int site) {
  using fixed_projection::converter_bits;
  return {
      fixed_projection::converted(fixed_projection::of<Face>(field.tiles.load(site), 2, converter_bits + 1)),
      field.scale(site)};
}

// The projected neighbours beyond one face, unrounded, so that they equal what a local neighbour gives.
// Site number flavour * sites + face_index.
template <Precision P>
struct FaceView {
  using Storage = Tiles<Complex<RealOf<P>>, 6>;

  Storage tiles;
  int sites;

  template <int Face>
  TREFOIL_INLINE void store(int place, const SpinorView<P>& field, int site) const {
    tiles.store(place, project<Face>(field.unscaled(site)));
  }
};

// 32 bytes a site: six words with 16 bits of each real, one with their 17th bits, and the scale.
template <>
struct FaceView<Precision::half> {
  using Storage = Tiles<std::uint32_t, 8>;
  static constexpr std::int32_t bias = 1 << 16;  // makes them positive

  Storage tiles;
  int sites;

  template <int Face>
  TREFOIL_INLINE void store(int place, const SpinorView<Precision::half>& field, int site) const {
    const auto h = fixed_projection::of<Face>(field.tiles.load(site), 1, bias);
    std::array<std::uint32_t, 8> words{};
    TREFOIL_UNROLL
    for (int k = 0; k < 12; ++k) {
      const auto real = static_cast<std::uint32_t>(h[k]);
      words[k / 2] |= (real & 0xffff) << (16 * (k % 2));
      words[6] |= (real >> 16) << k;
    }
    words[7] = bits_as<std::uint32_t>(field.scale(site));
    tiles.store(place, words);
  }

  TREFOIL_INLINE ScaledProjection<float> load(int place) const {
    const auto words = tiles.load(place);
    fixed_projection::Integers bits;
    TREFOIL_UNROLL
    for (int k = 0; k < 12; ++k) {
      const std::uint32_t real = (words[k / 2] >> (16 * (k % 2)) & 0xffff) | (words[6] >> k & 1) << 16;
      bits[k] = 2 * static_cast<std::int32_t>(real) + (fixed_projection::converter_bits + 1 - 2 * bias);
    }
    return {fixed_projection::converted(bits), bits_as<float>(words[7])};
  }
};

}  // namespace trefoil
