// The items are link_items(lattice).
#pragma once

#include "device/launch.h"
#include "gauge/paths.h"

namespace trefoil {

// Projects each link to SU(3), or sets it to one.
struct ResetLinks {
  static std::string name() { return "reset links"; }
  static Cost cost() { return {.bytes = 2 * LinkView::link_bytes, .flops = 120}; }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= links.geometry.volume()) return;
    const Site s = links.geometry.site(site);
    links.store(s, mu, projected(to_unit ? unit_matrix() : links(s, mu)));
  }

  LinkWriter links;
  bool to_unit;
};

constexpr double link_rotation_flops = 2 * matrix_product_flops + 550;

struct Drift {
  static constexpr int registers = 128;
  static std::string name() { return "drift"; }
  static Cost cost() {
    return {.bytes = 2 * LinkView::link_bytes + MomentumView::link_bytes, .flops = link_rotation_flops};
  }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= links.geometry.volume()) return;
    const Site s = links.geometry.site(site);
    const Matrix u = links(s, mu);
    links.store(s, mu, projected(exponential(h, momenta(site, mu)) * u));
  }

  LinkWriter links;
  MomentumView momenta;
  double h;
};

struct Kick {
  static std::string name() { return "kick"; }
  static Cost cost() { return {.bytes = 3 * MomentumView::link_bytes, .flops = 16}; }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site < volume) momenta.add(site, mu, -h, force(site, mu));
  }

  MomentumWriter momenta;
  MomentumView force;
  int volume;
  double h;
};

struct AlgebraSquares {
  static std::string name() { return "squares of momenta"; }
  static Cost cost() { return {.bytes = MomentumView::link_bytes, .flops = 16}; }

  TREFOIL_INLINE Terms<1> operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= volume) return {};
    const Algebra p = field(site, mu);
    const double square = algebra_dot(p, p);
    if (maximum != nullptr) raise_to(maximum, square);
    return {square};
  }

  MomentumView field;
  int volume;
  double* maximum;
};

struct LinkDistance {
  static std::string name() { return "link distance"; }
  static Cost cost() { return {.bytes = 2 * LinkView::link_bytes, .flops = 55}; }

  TREFOIL_INLINE Terms<1> operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= a.geometry.volume()) return {};
    const Site s = a.geometry.site(site);
    const Matrix difference = a(s, mu) - b(s, mu);
    return {std::sqrt(real_overlap(difference, difference))};
  }

  LinkView a;
  LinkView b;
};

}  // namespace trefoil
