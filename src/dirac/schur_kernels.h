// The two launches of Q = gamma_5 (A_o - H_oe A_e^-1 H_eo).
#pragma once

#include "dirac/clover.h"
#include "dirac/hopping.h"
#include "dirac/schur.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

template <Precision P, int Flavours>
constexpr int stencil_registers = P == Precision::full ? 255
                                  : Flavours == 2      ? 168
                                                       : 128;

template <Precision P>
constexpr double stencil_bytes(int spinors) {
  return HopLinks<P>::Storage::site_bytes + CloverView<P>::Storage::site_bytes +
         spinors * SpinorView<P>::site_bytes;
}

// out = A_e^-1 (H_eo x + source)
template <Precision P, int Flavours, bool Boundary>
struct SchurEven {
  static constexpr int registers = stencil_registers<P, Flavours>;
  static std::string name() { return kernel_name(Boundary ? "even boundary" : "even stencil", P, Flavours); }
  static Cost cost() { return {stencil_bytes<P>(2 * Flavours), Flavours * (Hopping<P>::flops + 1700)}; }

  TREFOIL_INLINE bool skipped() const { return halted != nullptr && *halted != 0; }

  TREFOIL_INLINE void operator()(int item) const {
    const Site s = hopping.sites.template site<Boundary>(item);
    const int index = hopping.sites.geometry.index(s);
    const int site = index >> 1;
    auto sum = hopping.template at<Flavours, Boundary>(s, index);
    if constexpr (P == Precision::full && Flavours == 1) {
      if (source.tiles.data != nullptr) {
        const auto added = source.load(site);
        TREFOIL_UNROLL
        for (int i = 0; i < 12; ++i) sum[0][i] += added[i];
      }
    }
    diagonal.invert(site, sum);
    TREFOIL_UNROLL
    for (int f = 0; f < Flavours; ++f) out.store(site + f * hopping.neighbours.flavour_stride, sum[f]);
  }

  Hopping<P> hopping;
  SiteDiagonal<P> diagonal;
  SpinorView<P> out;
  SpinorView<P> source;
  const int* halted;
};

// gamma_5 (A_o x - H_oe e), with the vector work of an iteration fused in: see OddFusion.
template <Precision P, int Flavours, bool Boundary>
struct SchurOdd {
  using Real = RealOf<P>;
  static constexpr int registers = stencil_registers<P, Flavours>;
  static std::string name() { return kernel_name(Boundary ? "odd boundary" : "odd stencil", P, Flavours); }

  Cost cost() const {
    const int spinors = 3 + (y.tiles.data != nullptr ? 1 : 0) + (z.tiles.data != nullptr ? 1 : 0);
    return {stencil_bytes<P>(spinors * Flavours), Flavours * (Hopping<P>::flops + 650)};
  }

  TREFOIL_INLINE bool skipped() const { return halted != nullptr && *halted != 0; }

  TREFOIL_INLINE Terms<2> operator()(int item) const {
    const Site s = hopping.sites.template site<Boundary>(item);
    const int index = hopping.sites.geometry.index(s);
    const int site = index >> 1;
    const int stride = hopping.neighbours.flavour_stride;
    auto sum = hopping.template at<Flavours, Boundary>(s, index);
    Real norm = 0;
    Real overlap = 0;
    {
      decltype(sum) own;
      TREFOIL_UNROLL
      for (int f = 0; f < Flavours; ++f) own[f] = x.load(site + f * stride);
      if (x_norm_weight != 0) {
        TREFOIL_UNROLL
        for (int f = 0; f < Flavours; ++f) norm = mad(x_norm_weight, real_dot(own[f], own[f]), norm);
      }
      diagonal.add_applied(site, sum, own);
    }
    const Weights w = device_weights != nullptr ? *device_weights : weights;
    TREFOIL_UNROLL
    for (int f = 0; f < Flavours; ++f) finish(site + f * stride, w, sum[f], norm, overlap);
    return {norm, overlap};
  }

  Hopping<P> hopping;
  SiteDiagonal<P> diagonal;
  SpinorView<P> out, x, y, z;
  Weights weights;
  const Weights* device_weights;
  Real x_norm_weight;
  const int* halted;

 private:
  TREFOIL_SHARED void finish(int site, const Weights& w, SiteSpinor<Real>& value, Real& norm,
                             Real& overlap) const {
    const auto factor = static_cast<Real>(w.result);
    const Real lower_factor = factor * static_cast<Real>(w.lower_sign);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) value[i] = (i < 6 ? factor : lower_factor) * value[i];
    if (z.tiles.data != nullptr) add_scaled(value, static_cast<Real>(w.z) * z.scale(site), z.unscaled(site));
    if (y.tiles.data != nullptr) {
      const auto old = y.unscaled(site);
      const Real scale = y.scale(site);
      add_scaled(value, static_cast<Real>(w.y) * scale, old);
      overlap = mad(scale, real_dot(old, value), overlap);
    }
    norm += real_dot(value, value);
    out.store(site, value);
  }
};

#define TREFOIL_SCHUR_KERNELS(precision, flavours)       \
  TREFOIL_KERNEL(SchurEven<precision, flavours, false>); \
  TREFOIL_KERNEL(SchurEven<precision, flavours, true>);  \
  TREFOIL_KERNEL(SchurOdd<precision, flavours, false>);  \
  TREFOIL_KERNEL(SchurOdd<precision, flavours, true>)

}  // namespace trefoil
