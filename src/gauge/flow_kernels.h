#pragma once

#include "gauge/update_kernels.h"

namespace trefoil {

// z <- kept z + fresh Z(U), then next <- exp(i z_a lambda_a) U. The items are link_items(lattice).
struct FlowStage {
  static constexpr int registers = 168;
  static std::string name() { return "flow stage"; }
  static Cost cost() {
    return {.bytes = ProjectedLinks::link_bytes + LinkView::link_bytes + 2 * MomentumView::link_bytes,
            .flops = 13 * matrix_product_flops + link_rotation_flops};
  }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= links.geometry.volume()) return;
    const Site s = links.geometry.site(site);
    const Matrix staples = staple_sum<false>(links, s, mu, {1, 1, 0});
    const Matrix u = links(s, mu);
    const Algebra force = force_components(u * staples);  // twice the components of Z
    Algebra z = exponent(site, mu);
    TREFOIL_UNROLL
    for (int a = 0; a < 8; ++a) z[a] = mad(fresh / 2, force[a], kept * z[a]);
    exponent.store(site, mu, z);
    next.store(s, mu, projected(exponential(1, z) * u));
  }

  ProjectedLinks links;
  LinkWriter next;
  MomentumWriter exponent;
  double kept;
  double fresh;
};

// Over the planes of a site: Re tr C, f.f, and f.f of dual planes, for the components f of the leaves C.
struct CloverDensities {
  static constexpr int registers = 168;
  static std::string name() { return "flow observables"; }
  static Cost cost() { return {.bytes = 4 * ProjectedLinks::link_bytes, .flops = 72 * matrix_product_flops}; }

  TREFOIL_INLINE Terms<3> operator()(int site) const {
    const Site s = links.geometry.site(site);
    Terms<3> terms{};
    Algebra previous{};
    TREFOIL_NO_UNROLL
    for (int plane = 0; plane < 6; ++plane) {  // tx, yz, ty, zx, tz, xy
      const int k = plane / 2;
      const bool magnetic = plane % 2 == 1;
      const Matrix leaves =
          clover_leaves(links, s, magnetic ? (k + 1) % 3 : time_direction, magnetic ? (k + 2) % 3 : k);
      const Algebra f = force_components(leaves);
      terms[0] += trace(leaves).re;
      terms[1] += algebra_dot(f, f);
      if (magnetic) terms[2] += algebra_dot(f, previous);
      previous = f;
    }
    return terms;
  }

  ProjectedLinks links;
};

}  // namespace trefoil
