#pragma once

#include "device/launch.h"
#include "gauge/paths.h"
#include "lattice/spinor.h"

namespace trefoil {

// Continues the product of the links along a line through this block, from where the rank below left it. The
// last rank returns its trace. An item is a line.
struct LineProducts {
  using Storage = Tiles<double, 18>;
  static std::string name() { return "Polyakov lines"; }
  Cost cost() const {
    const double length = links.geometry.extent[direction];
    return {.bytes = length * LinkView::link_bytes, .flops = length * matrix_product_flops};
  }

  TREFOIL_INLINE Terms<2> operator()(int line) const {
    const Geometry& geometry = links.geometry;
    const Site start = face.site(line);
    const int length = geometry.extent[direction];
    Matrix product = unit_matrix();
    if (geometry.origin[direction] > 0) {
      product = bits_as<Matrix>(products.load(geometry.extended_index(start.moved(direction, -1))));
    }
    TREFOIL_NO_UNROLL
    for (int step = 0; step < length; ++step)
      product = product * links(start.moved(direction, step), direction);
    if (geometry.origin[direction] + length == geometry.global[direction])
      return {trace(product).re, trace(product).im};
    products.store(geometry.extended_index(start.moved(direction, length - 1)),
                   bits_as<std::array<double, 18>>(product));
    return {};
  }

  LinkView links;
  Storage products;
  Box face;
  int direction;
};

// |a|^2 + |b|^2, Re a^+ b and Im a^+ b for the chiral halves a and b of a propagator. An item is a site of
// one slice.
struct SliceBilinears {
  static constexpr int count = 3;
  static std::string name() { return "contraction"; }
  static Cost cost() { return {.bytes = 192, .flops = 96}; }

  TREFOIL_INLINE Terms<count> operator()(int item) const {
    const Site s = slice.site(item);
    const SpinorView<Precision::full> field = s.parity() == Parity::even ? even : odd;
    const SiteSpinor<double> psi = field.load(geometry.half_index(s));
    double density = 0;
    Complex<double> mixed{};
    TREFOIL_UNROLL
    for (int k = 0; k < 6; ++k) {
      density += abs2(psi[k]) + abs2(psi[k + 6]);
      mixed = mad(conj(psi[k]), psi[k + 6], mixed);
    }
    return {density, mixed.re, mixed.im};
  }

  Geometry geometry;
  Box slice;
  SpinorView<Precision::full> even;
  SpinorView<Precision::full> odd;
};

}  // namespace trefoil
