// Products of links around a site. `Links` is a LinkView or a ProjectedLinks, with its halos up to date.
#pragma once

#include "lattice/gauge_field.h"
#include "lattice/su3.h"

namespace trefoil {

// Floating-point operations of one product of colour matrices.
constexpr double matrix_product_flops = 198;

// Reads two rows of each link of a field that is_projected(): the same bits for two thirds of the traffic.
struct ProjectedLinks {
  static constexpr int link_bytes = LinkView::link_bytes * 2 / 3;

  explicit ProjectedLinks(const LinkView& view) : geometry(view.geometry), tiles(view.tiles) {}

  TREFOIL_INLINE Matrix operator()(Site s, int mu) const {
    const Chunk<double>* entries = tiles.chunk(geometry.extended_index(s), 9 * mu);
    Matrix u = Matrix::from([&](int i, int j) {
      if (i == 1) return Complex<double>{};
      const Chunk<double> entry = entries[(3 * i + j) * tile_sites];
      return Complex<double>{entry.values[0], entry.values[1]};
    });
    complete_row(u, 1);
    return u;
  }

  Geometry geometry;
  LinkView::Storage tiles;
};

// One step along a direction, forwards or backwards.
struct Hop {
  int mu;
  int sign;

  TREFOIL_INLINE Hop reversed() const { return {mu, -sign}; }
  TREFOIL_INLINE Site from(Site s) const { return s.moved(mu, sign); }
};

// U_mu(s) for a step forwards, U_mu(s - mu)^+ for one backwards.
template <class Links>
TREFOIL_SHARED Matrix link_along(const Links& links, Site s, Hop hop) {
  const Matrix u = links(hop.sign > 0 ? s : hop.from(s), hop.mu);
  return hop.sign > 0 ? u : adjoint(u);
}

// C_mu_nu(s): the four plaquettes that start and end at s, all oriented like (+mu, +nu, -mu, -nu).
template <class Links>
TREFOIL_SHARED Matrix clover_leaves(const Links& links, Site s, int mu, int nu) {
  Matrix sum{};
  Hop first{mu, 1};
  Hop second{nu, 1};
  TREFOIL_NO_UNROLL
  for (int leaf = 0; leaf < 4; ++leaf) {
    const Matrix out = link_along(links, s, first) * link_along(links, first.from(s), second);
    sum =
        sum + out * adjoint(link_along(links, second.from(s), first)) * adjoint(link_along(links, s, second));
    const Hop turned = first.reversed();
    first = second;
    second = turned;
  }
  return sum;
}

// C_mu_nu(s) - C_mu_nu(s)^+, with its trace. It costs 12 products.
template <class Links>
TREFOIL_INLINE Matrix field_strength(const Links& links, Site s, int mu, int nu) {
  const Matrix leaves = clover_leaves(links, s, mu, nu);
  return leaves - adjoint(leaves);
}

struct LoopWeights {
  double temporal_plaquette;
  double spatial_plaquette;
  double rectangle;
};

// The weighted sum of the loops through U_mu(s), each without that link: paths from s + mu back to s.
//
// The plaquette's staple on one side is a b c, and each of the three rectangles there replaces one of those
// links by a detour. Sharing a b and the last factor c leaves 11 products for a side instead of 14.
template <bool Rectangles, class Links>
TREFOIL_INLINE Matrix staple_sum(const Links& links, Site s, int mu, const LoopWeights& weights) {
  const Site ahead = s.moved(mu, 1);
  Matrix sum{};
  TREFOIL_NO_UNROLL
  for (int side = 0; side < 6; ++side) {
    // With this order the warps of two directions are in their common plane at the same time.
    const Hop up{mu ^ (1 + side / 2), 1 - 2 * (side % 2)};
    const auto along = [&](Site from) { return links(from, mu); };
    const auto across = [&](Site from) { return link_along(links, from, up); };
    const bool temporal = mu == time_direction || up.mu == time_direction;
    const Matrix a = across(ahead);
    const Matrix b = adjoint(along(up.from(s)));
    const Matrix ab = a * b;
    Matrix before_c = (temporal ? weights.temporal_plaquette : weights.spatial_plaquette) * ab;
    if constexpr (Rectangles) {
      const Site behind = s.moved(mu, -1);
      const Matrix backward = ab * adjoint(along(up.from(behind))) * adjoint(across(behind)) * along(behind);
      sum = add_scaled(weights.rectangle, backward, sum);
      const Matrix forward = along(ahead) * across(s.moved(mu, 2)) * adjoint(along(up.from(ahead))) * b;
      before_c = add_scaled(weights.rectangle, forward, before_c);
      const Matrix tall =
          a * across(up.from(ahead)) * adjoint(along(up.from(up.from(s)))) * adjoint(across(up.from(s)));
      before_c = add_scaled(weights.rectangle, tall, before_c);
    }
    sum = sum + before_c * adjoint(across(s));
  }
  return sum;
}

}  // namespace trefoil
