// Spinor fields for kernels that work in lanes. `offset` selects the flavour.
#pragma once

#include "lattice/lanes.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

template <Precision P>
using SpinorLanes = SiteSpinor<Lanes<RealOf<P>>>;

template <Precision P>
TREFOIL_SHARED SpinorLanes<P> load_lanes(const SpinorView<P>& field, const LaneSites& sites, int offset = 0) {
  return gather([&](int lane) { return field.load(sites[lane] + offset); });
}

template <Precision P>
TREFOIL_SHARED void store_lanes(const SpinorWriter<P>& field, const LaneSites& sites, int lanes, int offset,
                                const SpinorLanes<P>& values) {
  for (int lane = 0; lane < lanes; ++lane) field.store(sites[lane] + offset, get_lane(values, lane));
}

// sum += factor * field. Returns Re(field^+ sum) for the new sum.
template <Precision P>
TREFOIL_SHARED Lanes<RealOf<P>> add_field(SpinorLanes<P>& sum, RealOf<P> factor, const SpinorView<P>& field,
                                          const LaneSites& sites, int offset) {
  Lanes<RealOf<P>> scale = 1;
  const auto values = gather([&](int lane) {
    if constexpr (P == Precision::half) set_lane(scale, lane, field.scale(sites[lane] + offset));
    return field.unscaled(sites[lane] + offset);
  });
  add_unscaled<P>(sum, scale * factor, values);
  return scale * real_dot(values, sum, Lanes<RealOf<P>>{low_unit<P>});
}

}  // namespace trefoil
