// How each precision stores its reals.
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
  const float factor = inverse_scale * (fixed_point_range / 65536);
  const auto low = bits_as<std::uint32_t>(mad(value.im, factor, rounder)) & 0xffffU;
  const float fraction = bits_as<float>(0x43000000U | low) - 128;  // low / 2^16
  const auto high = bits_as<std::uint32_t>(mad(value.re, factor, -fraction) + rounder);
  return static_cast<FixedPair>(high << 16 | low);
}

// The stored form of a complex number.
template <Precision P>
using Stored = std::conditional_t<P == Precision::half, FixedPair, Complex<RealOf<P>>>;

template <class Real>
TREFOIL_INLINE Complex<Real> unpack(Complex<Real> value) {
  return value;
}

template <class Element, std::size_t N>
TREFOIL_INLINE auto unpack(const std::array<Element, N>& stored) {
  std::array<decltype(unpack(stored[0])), N> values;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; ++i) values[i] = unpack(stored[i]);
  return values;
}

// `inverse_scale` matters in 16 bits only.
template <Precision P, class Real, std::size_t N>
TREFOIL_INLINE std::array<Stored<P>, N> pack(const std::array<Complex<Real>, N>& values,
                                             [[maybe_unused]] float inverse_scale) {
  std::array<Stored<P>, N> stored;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; ++i) {
    if constexpr (P == Precision::half) {
      stored[i] = pack(complex_cast<float>(values[i]), inverse_scale);
    } else {
      stored[i] = complex_cast<RealOf<P>>(values[i]);
    }
  }
  return stored;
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
