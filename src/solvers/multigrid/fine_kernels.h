#pragma once

#include "platform/launch.h"
#include "random/philox.h"
#include "solvers/rows.h"

namespace trefoil::multigrid {

// Between single and 16-bit storage, where either may be one flavour of a doublet.
template <Precision To, Precision From>
struct Repack {
  static std::string name() { return kernel_name("repack", To); }
  static Cost cost() { return {SpinorView<To>::site_bytes + SpinorView<From>::site_bytes, 24}; }

  TREFOIL_INLINE void operator()(int site) const { out.store(out_first + site, in.load(in_first + site)); }

  SpinorView<To> out;
  SpinorView<From> in;
  int out_first, in_first;
};

// `flavour` picks one of the 16-bit field's.
inline void to_half(Spinor& half, const Spinor& single, int flavour = 0) {
  launch(
      Repack<Precision::half, Precision::single>{
          half.view<Precision::half>(), single.view<Precision::single>(), flavour * single.items(), 0},
      single.items());
}

inline void to_single(Spinor& single, const Spinor& half, int flavour = 0) {
  launch(
      Repack<Precision::single, Precision::half>{single.view<Precision::single>(),
                                                 half.view<Precision::half>(), 0, flavour * single.items()},
      single.items());
}

// Uniform noise on the odd sites. It has a counter of its own, apart from the chain's random numbers.
struct NullVectorNoise {
  static std::string name() { return "null vector noise"; }
  static Cost cost() { return {96, 1200}; }

  TREFOIL_INLINE void operator()(int site) const {
    const std::int64_t global = geometry.global_index(geometry.site(Parity::odd, site));
    for (int i = 0; i < 12; ++i) {
      const UniformPair u = draw(global, i);
      out(site, i / 2).values[i % 2] = {static_cast<float>(u[0] - 0.5), static_cast<float>(u[1] - 0.5)};
    }
  }

  VectorRows out;
  Geometry geometry;
  PhiloxDraw draw;
};

}  // namespace trefoil::multigrid
