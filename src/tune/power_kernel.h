#pragma once

#include "device/launch.h"
#include "lattice/gauge_field.h"

namespace trefoil::tune {

constexpr int history_points = 4;

// From the power p.F of a site at equally spaced times, its first three differences, then their squares.
struct PowerDifferences {
  static std::string name() { return "power differences"; }
  Cost cost() const {
    return {.bytes = 8.0 * history_points * MomentumView::link_bytes, .flops = 64.0 * history_points};
  }

  TREFOIL_INLINE Terms<6> operator()(int site) const {
    std::array<double, history_points> power{};
    TREFOIL_UNROLL
    for (int k = 0; k < history_points; ++k) {
      for (int mu = 0; mu < 4; ++mu) {
        const Algebra p = momenta[k](site, mu);
        const Algebra f = forces[k](site, mu);
        TREFOIL_UNROLL
        for (int a = 0; a < 8; ++a) power[k] = mad(p[a], f[a], power[k]);
      }
    }
    const double first = power[2] - power[1];
    const double early = first - (power[1] - power[0]);
    const double late = (power[3] - power[2]) - first;
    const double third = late - early;
    return {first,        (early + late) / 2, third, first * first, (early * early + late * late) / 2,
            third * third};
  }

  std::array<MomentumView, history_points> momenta;
  std::array<MomentumView, history_points> forces;
};

}  // namespace trefoil::tune
