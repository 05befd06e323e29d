#pragma once

#include "device/launch.h"
#include "gauge/paths.h"

namespace trefoil {

// Re tr of the plaquette, and of the two rectangles, that start at a site in one plane.
struct PlaneLoops {
  static std::string name() { return "Wilson loops"; }
  static Cost cost() { return {.bytes = 2 * LinkView::link_bytes, .flops = 8 * matrix_product_flops + 108}; }

  TREFOIL_INLINE Terms<2> operator()(int site) const {
    const Site s = links.geometry.site(site);
    const Matrix mu_first = corner(s, mu, nu);
    const Matrix nu_first = corner(s, nu, mu);
    return {real_overlap(mu_first, nu_first),
            rectangle(s, mu, nu, nu_first) + rectangle(s, nu, mu, mu_first)};
  }

  TREFOIL_INLINE Matrix corner(Site s, int first, int second) const {
    return links(s, first) * links(s.moved(first, 1), second);
  }

  TREFOIL_INLINE double rectangle(Site s, int length, int width, const Matrix& width_first) const {
    const Site ahead = s.moved(length, 1);
    return real_overlap(links(s, length) * corner(ahead, length, width),
                        width_first * links(ahead.moved(width, 1), length));
  }

  LinkView links;
  int mu;
  int nu;
};

// The items are link_items(lattice).
template <bool Rectangles, class Links>
struct GaugeKick {
  static constexpr int registers = Rectangles ? 255 : 168;
  static std::string name() {
    const std::string job = Rectangles ? "gauge force" : "plaquette force";
    return job + (std::is_same_v<Links, ProjectedLinks> ? "" : ", whole links");
  }
  static Cost cost() {
    return {.bytes = Links::link_bytes + 2 * MomentumView::link_bytes,
            .flops = (Rectangles ? 67 : 13) * matrix_product_flops};
  }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= links.geometry.volume()) return;
    const Site s = links.geometry.site(site);
    const Matrix staples = staple_sum<Rectangles>(links, s, mu, weights);
    momenta.add(site, mu, factor, force_components(links(s, mu) * staples));
  }

  Links links;
  MomentumWriter momenta;
  LoopWeights weights;
  double factor;
};

}  // namespace trefoil
