#pragma once

#include "device/launch.h"
#include "random/philox.h"
#include "solvers/multigrid/rows.h"

namespace trefoil::multigrid {

// Uniform noise on the odd sites. It has a counter of its own, apart from the chain's random numbers.
struct NullVectorNoise {
  static std::string name() { return "null vector noise"; }
  static Cost cost() { return {96, 1200}; }

  TREFOIL_INLINE void operator()(int site) const {
    const std::int64_t global = geometry.global_index(geometry.site(Parity::odd, site));
    for (int i = 0; i < 12; ++i) {
      const UniformPair u = draw(global, i);
      out(out.first + site, i / 2).values[i % 2] = {static_cast<float>(u[0] - 0.5),
                                                    static_cast<float>(u[1] - 0.5)};
    }
  }

  VectorRows out;
  Geometry geometry;
  PhiloxDraw draw;
};

}  // namespace trefoil::multigrid
