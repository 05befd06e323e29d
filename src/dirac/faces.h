// Projected spinors, as the hopping term uses them and as they cross to another rank.
#pragma once

#include "dirac/spin.h"

namespace trefoil {

// In 16 bits the projection h = u + C l is done in integers, so that a halo can hold it exactly in 17 bits.
// The l are the low halves of the words. The u are the whole words, of which a hop takes the high halves: it
// rounds each down, and adds 1/2.
namespace fixed_projection {

using Integers = std::array<std::int32_t, 12>;  // real and imaginary parts in turn

// Real k of h is the high half of word k, plus or minus the low half of this word.
constexpr int lower_word(int face, int k) {
  const int i = k / 2;
  return 2 * (3 * partner(face, i / 3) + i % 3) + (k + power(face, i / 3)) % 2;
}
constexpr int lower_sign(int face, int k) { return ((power(face, k / 6) + 1 - k % 2) & 2) != 0 ? -1 : 1; }

// offset + weight * (h - 1/2), in units of the low halves.
template <int Face>
TREFOIL_INLINE Integers of(const Integers& words, int weight, std::int32_t offset) {
  Integers h;
  TREFOIL_UNROLL
  for (int k = 0; k < 12; ++k)
    h[k] = add_halves(words[k], weight, words[lower_word(Face, k)], lower_sign(Face, k) * weight, offset);
  return h;
}

TREFOIL_INLINE Integers words_of(const SpinorView<Precision::half>& field, int site) {
  return bits_as<Integers>(field.tiles.load(site));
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
  namespace fixed = fixed_projection;
  return {fixed::converted(fixed::of<Face>(fixed::words_of(field, site), 2, fixed::converter_bits + 1)),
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

// 32 bytes a site. Word k < 6 has the upper 16 bits of real k, and then those of real k + 6. Word 6 has the
// last bits of all twelve, and word 7 the scale.
template <>
struct FaceView<Precision::half> {
  using Storage = Tiles<std::int32_t, 8>;

  Storage tiles;
  int sites;

  template <int Face>
  TREFOIL_INLINE void store(int place, const SpinorView<Precision::half>& field, int site) const {
    const auto h = fixed_projection::of<Face>(fixed_projection::words_of(field, site), 1, 0);
    std::array<std::int32_t, 8> words{};
    TREFOIL_UNROLL
    for (int k = 0; k < 12; ++k) {
      words[k % 6] |= (h[k] >> 1 & 0xffff) << (k < 6 ? 16 : 0);
      words[6] |= (h[k] & 1) << k;
    }
    words[7] = bits_as<std::int32_t>(field.scale(site));
    tiles.store(place, words);
  }

  // Writes a spinor that projects to h: the high and the low halves each hold half of it.
  template <int Face>
  TREFOIL_INLINE void expand(int place, const SpinorWriter<Precision::half>& ghosts) const {
    namespace fixed = fixed_projection;
    const auto sent = tiles.load(place);
    fixed::Integers words{};
    TREFOIL_UNROLL
    for (int k = 0; k < 12; ++k) {
      const std::int32_t high = (k < 6 ? sent[k] : sent[k - 6] << 16) >> 16;
      words[k] |= high << 16;
      words[fixed::lower_word(Face, k)] |=
          (fixed::lower_sign(Face, k) * (high + (sent[6] >> k & 1))) & 0xffff;
    }
    writable(ghosts.tiles).store(place, bits_as<std::array<FixedPair, 12>>(words));
    const_cast<float*>(ghosts.scales)[place] = bits_as<float>(sent[7]);
  }
};

}  // namespace trefoil
