// The two launches of Q = gamma_5 (A_o - H_oe A_e^-1 H_eo).
#pragma once

#include "dirac/clover.h"
#include "dirac/face_kernels.h"
#include "dirac/schur.h"
#include "lattice/spinor_lanes.h"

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
template <Precision P, int Flavours, bool Halos>
struct SchurEven {
  static constexpr int lanes = lane_count;
  static constexpr int sums = 0;
  static constexpr int registers = stencil_registers<P, Flavours>;
  static std::string name() {
    return kernel_name(Halos ? "even stencil with halos" : "even stencil", P, Flavours);
  }
  static Cost cost() { return {stencil_bytes<P>(2 * Flavours), Flavours * (Hopping<P>::flops + 1700)}; }

  TREFOIL_INLINE bool skipped() const { return halted != nullptr && *halted != 0; }

  template <class Sink>
  TREFOIL_INLINE void in_lanes(int first_item, int items, const Sink& /*sink*/) const {
    const Places places = hopping.sites.template places<Halos>(first_item, items);
    const auto& sites = places.half_indices;
    auto sum = hopping.template at<Flavours, Halos>(places, [&] {
      if (P == Precision::half) diagonal.clover.tiles.prefetch(sites[0]);
    });
    if constexpr (P == Precision::full) {
      if (source.tiles.data != nullptr) {
        TREFOIL_UNROLL
        for (int f = 0; f < Flavours; ++f)
          add_field(sum[f], 1, source, sites, f * hopping.neighbours.flavour_stride);
      }
    }
    diagonal.invert(sites, sum);
    TREFOIL_UNROLL
    for (int f = 0; f < Flavours; ++f)
      store_lanes(out, sites, items, f * hopping.neighbours.flavour_stride, sum[f]);
  }

  Hopping<P> hopping;
  SiteDiagonal<P> diagonal;
  SpinorWriter<P> out;
  SpinorView<P> source;
  const int* halted;
};

// gamma_5 (A_o x - H_oe e), with the vector work of an iteration fused in: see OddFusion.
// `Divided` is gamma_5 (x - A_o^-1 H_oe e).
template <Precision P, int Flavours, bool Halos, bool Divided>
struct OddStencil {
  using Real = RealOf<P>;
  using Value = Lanes<Real>;
  static constexpr int lanes = lane_count;
  static constexpr int sums = 2;
  static constexpr int registers = stencil_registers<P, Flavours>;
  static std::string name() {
    return kernel_name(Halos ? "odd stencil with halos" : "odd stencil", P, Flavours) +
           (Divided ? ", divided" : "");
  }

  Cost cost() const {
    const int spinors = 3 + (y.tiles.data != nullptr ? 1 : 0) + (z.tiles.data != nullptr ? 1 : 0);
    return {stencil_bytes<P>(spinors * Flavours), Flavours * (Hopping<P>::flops + (Divided ? 1800 : 650))};
  }

  TREFOIL_INLINE bool skipped() const { return halted != nullptr && *halted != 0; }

  template <class Sink>
  TREFOIL_INLINE void in_lanes(int first_item, int items, const Sink& sink) const {
    const Places places = hopping.sites.template places<Halos>(first_item, items);
    const auto& sites = places.half_indices;
    const int stride = hopping.neighbours.flavour_stride;
    auto sum = hopping.template at<Flavours, Halos>(places, [&] {
      if (P != Precision::half) return;
      diagonal.clover.tiles.prefetch(sites[0]);
      TREFOIL_UNROLL
      for (int f = 0; f < Flavours; ++f) {
        x.tiles.prefetch(sites[0] + f * stride);
        if (y.tiles.data != nullptr) y.tiles.prefetch(sites[0] + f * stride);
      }
    });
    Value norm = 0;
    Value overlap = 0;
    if constexpr (Divided) {
      diagonal.invert(sites, sum);
      add_field(sum[0], 1, x, sites, 0);
    } else {
      decltype(sum) own;
      TREFOIL_UNROLL
      for (int f = 0; f < Flavours; ++f) own[f] = load_lanes(x, sites, f * stride);
      if (x_norm_weight != 0) {
        TREFOIL_UNROLL
        for (int f = 0; f < Flavours; ++f) norm = mad(Value{x_norm_weight}, real_dot(own[f], own[f]), norm);
      }
      diagonal.add_applied(sites, sum, own);
    }
    const Weights w = device_weights != nullptr ? *device_weights : weights;
    TREFOIL_UNROLL
    for (int f = 0; f < Flavours; ++f) {
      const auto upper = static_cast<Real>(w.result);
      const Real lower = upper * static_cast<Real>(w.lower_sign);
      TREFOIL_UNROLL
      for (int i = 0; i < 12; ++i) sum[f][i] = Value{i < 6 ? upper : lower} * sum[f][i];
      if (z.tiles.data != nullptr) add_field(sum[f], static_cast<Real>(w.z), z, sites, f * stride);
      if (y.tiles.data != nullptr)
        overlap = overlap + add_field(sum[f], static_cast<Real>(w.y), y, sites, f * stride);
      norm = norm + real_dot(sum[f], sum[f]);
      store_lanes(out, sites, items, f * stride, sum[f]);
    }
    for (int lane = 0; lane < items; ++lane) sink(Terms<2>{get_lane(norm, lane), get_lane(overlap, lane)});
  }

  Hopping<P> hopping;
  SiteDiagonal<P> diagonal;
  SpinorWriter<P> out;
  SpinorView<P> x, y, z;
  Weights weights;
  const Weights* device_weights;
  Real x_norm_weight;
  const int* halted;
};

template <Precision P, int Flavours, bool Halos>
using SchurOdd = OddStencil<P, Flavours, Halos, false>;
template <Precision P, int Flavours, bool Halos>
using SchurOddDivided = OddStencil<P, Flavours, Halos, true>;

#define TREFOIL_STENCIL(kernel, precision, flavours)  \
  TREFOIL_KERNEL(kernel<precision, flavours, false>); \
  TREFOIL_KERNEL(kernel<precision, flavours, true>)

#define TREFOIL_SCHUR_KERNELS(precision)                  \
  TREFOIL_AMONG_PEERS(peer::Relay<FaceCargo<precision>>); \
  TREFOIL_KERNEL(PackFaces<precision>);                   \
  TREFOIL_STENCIL(SchurEven, precision, 1);               \
  TREFOIL_STENCIL(SchurEven, precision, 2);               \
  TREFOIL_STENCIL(SchurOdd, precision, 1);                \
  TREFOIL_STENCIL(SchurOdd, precision, 2);                \
  TREFOIL_STENCIL(SchurOddDivided, precision, 1)

}  // namespace trefoil
