#pragma once

#include "device/launch.h"
#include "lattice/spinor.h"

namespace trefoil {

// Sets one component of one site to 1. There is one item.
struct UnitComponent {
  static std::string name() { return "point source"; }
  static Cost cost() { return {.bytes = 192}; }

  TREFOIL_INLINE void operator()(int /*item*/) const {
    SiteSpinor<double> values{};
    values[component].re = 1;
    field.store(site, values);
  }

  SpinorWriter<Precision::full> field;
  int site;
  int component;
};

// Fills one flavour of a doublet. An item is a site of one parity.
struct SetFlavour {
  static std::string name() { return "source for a doublet"; }
  static Cost cost() { return {.bytes = 2 * 192}; }

  TREFOIL_INLINE void operator()(int site) const { doublet.store(first + site, field.load(site)); }

  SpinorWriter<Precision::full> doublet;
  SpinorView<Precision::full> field;
  int first;
};

// a^+ b and a^+ gamma_5 b, as real and imaginary parts. An item is a site of one slice.
struct SliceOverlaps {
  static constexpr int count = 4;
  static std::string name() { return "meson contraction"; }
  static Cost cost() { return {.bytes = 2 * 192, .flops = 100}; }

  TREFOIL_INLINE Terms<count> operator()(int item) const {
    const Site s = slice.site(item);
    const bool is_even = s.parity() == Parity::even;
    const SiteSpinor<double> a = (is_even ? a_even : a_odd).load(geometry.half_index(s));
    const SiteSpinor<double> b = (is_even ? b_even : b_odd).load(b_first + geometry.half_index(s));
    Complex<double> upper{};
    Complex<double> lower{};
    TREFOIL_UNROLL
    for (int k = 0; k < 6; ++k) {
      upper = mad(conj(a[k]), b[k], upper);
      lower = mad(conj(a[k + 6]), b[k + 6], lower);
    }
    return {upper.re + lower.re, upper.im + lower.im, upper.re - lower.re, upper.im - lower.im};
  }

  Geometry geometry;
  Box slice;
  SpinorView<Precision::full> a_even, a_odd, b_even, b_odd;
  int b_first;  // of b's flavour
};

}  // namespace trefoil
