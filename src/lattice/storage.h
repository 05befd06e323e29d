// How each precision stores its reals.
//
// The stencils are bound by the bytes that they move, so the inner iterations store 16 bits and compute in
// float. The 16 bits are fixed point: a real is scale * n / 32766 for an integer n. A link or a clover entry
// is bounded, so its scale is a constant; a spinor has one for each site, its largest real. All 16 bits then
// carry digits, where an IEEE half has 11. The format is that of Clark et al. (arXiv:0911.3191).
//
// With so few bytes the stencils are bound by instructions instead, of which unpacking takes many. Hence the
// two tricks below: a pair is read without a mask, and scales are not applied to each number but folded into
// the factors that a kernel needs anyway. A `unit` is such a scale: what one step of an unpacked number is
// worth.
#pragma once

#include <string>
#include <type_traits>

#include "lattice/complex.h"
#include "lattice/precision.h"
#include "lattice/tiles.h"

namespace trefoil {

template <Precision P>
using RealOf = std::conditional_t<P == Precision::full, double, float>;

// Two reals in 16-bit fixed point. The whole word read as an integer is the first; the word shifted up by 16
// bits is the second. Packing allows for the second's bits in the first, so unpacking needs no mask.
enum class FixedPair : std::int32_t {};

// The unpacked value of a number that equals its scale.
constexpr float fixed_point_range = 32766.0F * 65536;

TREFOIL_INLINE Complex<float> unpack(FixedPair pair) {
  const auto word = static_cast<std::int32_t>(pair);
  return {static_cast<float>(word), static_cast<float>(word << 16)};
}

// Adding 1.5 * 2^23 rounds to an integer, which the low bits then hold.
TREFOIL_INLINE FixedPair pack(Complex<float> value, float inverse_scale) {
  constexpr float rounder = 0x1.8p23F;
  constexpr float high_rounder = rounder - 0x4b40;  // cancels the upper bits of `low`
  const float factor = inverse_scale * (fixed_point_range / 65536);
  const float low = mad(value.im, factor, rounder);
  const float high = mad(value.re, factor, mad(low, -0x1p-16F, rounder * 0x1p-16F)) + high_rounder;
  return static_cast<FixedPair>((bits_as<std::uint32_t>(high) << 16) + bits_as<std::uint32_t>(low));
}

// The stored form of a complex number.
template <Precision P>
using Stored = std::conditional_t<P == Precision::half, FixedPair, Complex<RealOf<P>>>;

// In the fields of the stencil, two complex numbers in a row share two words: their real parts, then their
// imaginary parts. The second has the low halves, which a GPU converts without a shift and on a unit that is
// otherwise idle. So each entry with an odd index is unpacked too small, by this factor.
template <Precision P>
constexpr int low_unit = P == Precision::half ? 65536 : 1;

template <class Real, std::size_t N>
TREFOIL_INLINE std::array<Complex<Real>, N> unpack(const std::array<Complex<Real>, N>& stored) {
  std::array<Complex<Real>, N> values;  // number by number: a copy of the whole goes through a CPU's stack
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; ++i) values[i] = {stored[i].re, stored[i].im};
  return values;
}

template <std::size_t N>
TREFOIL_INLINE std::array<Complex<float>, N> unpack(const std::array<FixedPair, N>& stored) {
  const auto high = [](FixedPair word) { return static_cast<float>(static_cast<std::int32_t>(word)); };
  const auto low = [](FixedPair word) { return static_cast<float>(static_cast<std::int16_t>(word)); };
  std::array<Complex<float>, N> values;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; i += 2) {
    values[i] = {high(stored[i]), high(stored[i + 1])};
    values[i + 1] = {low(stored[i]), low(stored[i + 1])};
  }
  return values;
}

// `inverse_scale` matters in 16 bits only.
template <Precision P, class Real, std::size_t N>
TREFOIL_INLINE std::array<Stored<P>, N> pack(const std::array<Complex<Real>, N>& values,
                                             [[maybe_unused]] float inverse_scale) {
  std::array<Stored<P>, N> stored;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; i += 2) {
    const auto first = complex_cast<RealOf<P>>(values[i]);
    const auto second = complex_cast<RealOf<P>>(values[i + 1]);
    if constexpr (P == Precision::half) {
      stored[i] = pack({first.re, second.re}, inverse_scale);
      stored[i + 1] = pack({first.im, second.im}, inverse_scale);
    } else {
      stored[i] = first;
      stored[i + 1] = second;
    }
  }
  return stored;
}

// `factor` times what was unpacked, with the low halves brought to size.
template <Precision P, class Real, std::size_t N>
TREFOIL_INLINE std::array<Complex<Real>, N> scaled(Real factor,
                                                   const std::array<Complex<Real>, N>& unpacked) {
  const Real low_factor = Real{low_unit<P>} * factor;
  std::array<Complex<Real>, N> product;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; ++i) product[i] = (i % 2 == 0 ? factor : low_factor) * unpacked[i];
  return product;
}

// Calls f.template operator()<P>() for the precision given at run time.
template <class F>
decltype(auto) with_precision(Precision precision, F&& f) {
  if (precision == Precision::full) return f.template operator()<Precision::full>();
  if (precision == Precision::single) return f.template operator()<Precision::single>();
  return f.template operator()<Precision::half>();
}

inline std::string kernel_name(const char* job, Precision precision, int flavours = 1) {
  return std::string(job) + ", " + std::string(name(precision)) + (flavours == 2 ? " doublet" : "");
}

}  // namespace trefoil
