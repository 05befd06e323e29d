#pragma once

#include "device/launch.h"
#include "lattice/gauge_field.h"

namespace trefoil::tune {

constexpr int history_points = 4;

// Notes the power p.F of each site at one of the equally spaced times. At the last it returns the first three
// differences, then their squares.
struct PowerDifferences {
  static std::string name() { return "power differences"; }
  Cost cost() const { return {.bytes = 8.0 * MomentumView::link_bytes + 8 * history_points, .flops = 64}; }

  TREFOIL_INLINE Terms<6> operator()(int site) const {
    double now = 0;
    for (int mu = 0; mu < 4; ++mu) {
      const Algebra p = momenta(site, mu);
      const Algebra f = force(site, mu);
      TREFOIL_UNROLL
      for (int a = 0; a < 8; ++a) now = mad(p[a], f[a], now);
    }
    double* power = history + std::size_t{history_points} * site;
    power[time] = now;
    if (time + 1 < history_points) return {};
    const double first = power[2] - power[1];
    const double early = first - (power[1] - power[0]);
    const double late = (power[3] - power[2]) - first;
    const double third = late - early;
    return {first,        (early + late) / 2, third, first * first, (early * early + late * late) / 2,
            third * third};
  }

  MomentumView momenta;
  MomentumView force;
  double* history;
  int time;
};

}  // namespace trefoil::tune
