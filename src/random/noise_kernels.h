// From uniform numbers to fields, in tmLQCD's order within a site.
#pragma once

#include <numbers>

#include "lattice/gauge_field.h"
#include "lattice/spinor.h"
#include "lattice/su3.h"
#include "random/uniforms.h"

namespace trefoil {

// Box and Muller's transformation; each part has the variance 1/2.
TREFOIL_SHARED Complex<double> gaussian_pair(UniformPair u) {
  const double radius = std::sqrt(-std::log(1 - u[0]));
  const double angle = 2 * std::numbers::pi * u[1];
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

constexpr double gaussian_pair_flops = 150;

// The links of a site are drawn in the order t, x, y, z.
TREFOIL_INLINE int drawing_place(int mu) { return (mu + 1) % 4; }

// An item is an odd site. It takes the numbers of both sites of its pair along z.
struct GaussianQuarks {
  static constexpr int numbers_per_site = 12;
  static std::string name() { return "Gaussian quarks"; }
  static Cost cost() { return {.bytes = 192, .flops = 12 * gaussian_pair_flops}; }

  TREFOIL_INLINE void operator()(int item) const {
    Site s = uniforms.geometry.site(Parity::odd, item);
    s.z -= s.z % 2;
    TREFOIL_NO_UNROLL
    for (int k = 0; k < 12; ++k)
      writable(eta.tiles).store(first_item + item, std::array{gaussian_pair(uniforms(s, k))}, k);
  }

  UniformsView uniforms;
  SpinorWriter<Precision::full> eta;
  int first_item;
};

// An item is a site.
struct GaussianMomenta {
  static constexpr int numbers_per_site = 32;
  static std::string name() { return "Gaussian momenta"; }
  static Cost cost() { return {.bytes = 4 * MomentumView::link_bytes, .flops = 16 * gaussian_pair_flops}; }

  TREFOIL_INLINE void operator()(int site) const {
    const Site s = uniforms.geometry.site(site);
    TREFOIL_NO_UNROLL
    for (int k = 0; k < 16; ++k) {
      const Complex<double> p =
          std::numbers::sqrt2 * gaussian_pair(uniforms(s, 4 * drawing_place(k / 4) + k % 4));
      writable(momenta.tiles).store(site, std::array{p.re, p.im}, k);
    }
  }

  UniformsView uniforms;
  MomentumWriter momenta;
};

// Two random rows, made orthonormal. Gaussian entries give the Haar measure. The items are
// link_items(lattice).
struct HotLinks {
  static constexpr int numbers_per_site = 48;
  static std::string name() { return "hot start"; }
  static Cost cost() { return {.bytes = LinkView::link_bytes, .flops = 7 * gaussian_pair_flops}; }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= links.geometry.volume()) return;
    const Site s = links.geometry.site(site);
    Matrix u{};
    TREFOIL_NO_UNROLL
    for (int k = 0; k < 6; ++k) {
      const UniformPair pair = uniforms(s, 6 * drawing_place(mu) + k);
      u(k / 3, k % 3) = haar ? gaussian_pair(pair) : Complex<double>{pair[0], pair[1]};
    }
    normalise_row(u, 0);
    Complex<double> overlap{};
    for (int j = 0; j < 3; ++j) overlap = mad(conj(u(0, j)), u(1, j), overlap);
    for (int j = 0; j < 3; ++j) u(1, j) -= overlap * u(0, j);
    links.store(s, mu, projected(u));
  }

  UniformsView uniforms;
  LinkWriter links;
  bool haar;
};

// (+-1 +- i) / sqrt(2) on one slice, and zero elsewhere. An item is a site of the given parity.
struct WallNoise {
  static constexpr int numbers_per_site = 12;
  static std::string name() { return "wall source"; }
  static Cost cost() { return {.bytes = 192}; }

  TREFOIL_INLINE void operator()(int item) const {
    const Site s = uniforms.geometry.site(parity, item);
    const bool on_wall = uniforms.geometry.origin[direction] + s[direction] == slice;
    TREFOIL_NO_UNROLL
    for (int k = 0; k < 12; ++k) {
      Complex<double> value{};
      if (on_wall) {
        const UniformPair pair = uniforms(s, k / 2);
        const int quarter = static_cast<int>(4 * (k % 2 == 0 ? pair[0] : pair[1]));
        constexpr double size = 1 / std::numbers::sqrt2;
        value = {quarter < 2 ? size : -size, quarter % 2 == 0 ? size : -size};
      }
      writable(source.tiles).store(item, std::array{value}, k);
    }
  }

  UniformsView uniforms;
  SpinorWriter<Precision::full> source;
  Parity parity;
  int direction;
  int slice;
};

}  // namespace trefoil
