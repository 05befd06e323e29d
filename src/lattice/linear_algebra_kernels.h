#pragma once

#include "device/launch.h"
#include "lattice/spinor.h"

namespace trefoil {

using FullView = SpinorView<Precision::full>;
using FullWriter = SpinorWriter<Precision::full>;

// Re(a^+ b), with a factor on the lower chirality.
template <class Real>
TREFOIL_INLINE Real real_dot(const SiteSpinor<Real>& a, const SiteSpinor<Real>& b, Real lower_factor = 1) {
  Real upper = 0;
  Real lower = 0;
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i) {
    upper = add_real_dot(a[i], b[i], upper);
    lower = add_real_dot(a[i + 6], b[i + 6], lower);
  }
  return mad(lower_factor, lower, upper);
}

// sum += factor v, for a `v` from SpinorView<P>::unscaled.
template <Precision P, class Real>
TREFOIL_INLINE void add_unscaled(SiteSpinor<Real>& sum, Real factor, const SiteSpinor<Real>& v) {
  const Real lower_factor = Real{low_unit<P>} * factor;
  TREFOIL_UNROLL
  for (int i = 0; i < 12; ++i) sum[i] = mad(i < 6 ? factor : lower_factor, v[i], sum[i]);
}

struct Combine {
  static std::string name() { return "combine"; }
  static Cost cost() { return {3 * FullView::site_bytes, 168}; }

  TREFOIL_INLINE void operator()(int site) const {
    auto values = x.load(site);
    const auto others = y.load(site);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) values[i] = mad(a, values[i], b * others[i]);
    out.store(site, values);
  }

  FullWriter out;
  FullView x, y;
  Complex<double> a, b;
};

// Scales the two chiralities. The items start at `out_first` and `in_first`.
template <Precision To, Precision From>
struct Convert {
  using Real = decltype(RealOf<To>{} * RealOf<From>{});
  static std::string name() { return kernel_name("convert", From).append(" to ").append(trefoil::name(To)); }
  static Cost cost() { return {SpinorView<To>::site_bytes + SpinorView<From>::site_bytes, 24}; }

  TREFOIL_INLINE void operator()(int site) const {
    const auto values = in.load(in_first + site);
    SiteSpinor<RealOf<To>> converted;
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i)
      converted[i] =
          complex_cast<RealOf<To>>(static_cast<Real>(i < 6 ? upper : lower) * complex_cast<Real>(values[i]));
    out.store(out_first + site, converted);
  }

  SpinorWriter<To> out;
  SpinorView<From> in;
  double upper, lower;
  int out_first = 0, in_first = 0;
};

struct SwapFlavours {
  static std::string name() { return "swap flavours"; }
  static Cost cost() { return {.bytes = 4 * FullView::site_bytes}; }

  TREFOIL_INLINE void operator()(int site) const {
    const auto first = x.load(site);
    x.store(site, x.load(site + stride));
    x.store(site + stride, first);
  }

  FullWriter x;
  int stride;
};

struct Dot {
  static std::string name() { return "dot"; }
  static Cost cost() { return {2 * FullView::site_bytes, 96}; }

  TREFOIL_INLINE Terms<2> operator()(int site) const {
    const auto a = x.load(site);
    const auto b = y.load(site);
    Complex<double> total{};
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) total = mad(conj(a[i]), b[i], total);
    return {total.re, total.im};
  }

  FullView x, y;
};

struct PeakNorm {
  static std::string name() { return "peak norm"; }
  static Cost cost() { return {FullView::site_bytes, 48}; }

  TREFOIL_INLINE void operator()(int site) const {
    const auto a = x.load(site);
    double square = 0;
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) square += abs2(a[i]);
    raise_to(maximum, square);
  }

  FullView x;
  double* maximum;
};

}  // namespace trefoil
