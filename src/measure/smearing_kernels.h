#pragma once

#include "device/launch.h"
#include "gauge/paths.h"
#include "lattice/spinor.h"

namespace trefoil {

// Makes the columns p and q of `a` orthogonal by a rotation in SU(2), and turns those of `y` alike.
TREFOIL_INLINE void jacobi_rotation(Matrix& a, Matrix& y, int p, int q) {
  Complex<double> overlap{};
  double excess = 0;
  TREFOIL_UNROLL
  for (int i = 0; i < 3; ++i) {
    overlap = mad(conj(a(i, p)), a(i, q), overlap);
    excess += abs2(a(i, q)) - abs2(a(i, p));
  }
  const double root = std::sqrt(mad(excess, excess, 4 * abs2(overlap)));
  if (root == 0) return;
  const Complex<double> tangent = 2 / (excess < 0 ? excess - root : excess + root) * overlap;
  const double cosine = 1 / std::sqrt(1 + abs2(tangent));
  const auto turn = [&](Complex<double>& first, Complex<double>& second) {
    const Complex<double> turned = cosine * mad(-conj(tangent), second, first);
    second = cosine * mad(tangent, first, second);
    first = turned;
  };
  TREFOIL_UNROLL
  for (int i = 0; i < 3; ++i) {
    turn(a(i, p), a(i, q));
    turn(y(i, p), y(i, q));
  }
}

// The V in SU(3) with the largest Re tr V^+ W.
//
// With the singular values W = X diag(sigma) Y^+, it is X diag(exp(-i theta)) Y^+. The angles add up to the
// phase of det W, and maximise the sum of sigma cos(theta), so all sigma sin(theta) are equal. That leaves
// one concave equation for the angle of the smallest sigma, which Newton's method solves from 0.
TREFOIL_SHARED Matrix closest_su3(Matrix w) {
  constexpr int sweeps = 6;  // both converge quadratically
  constexpr int newton_steps = 12;
  Complex<double> determinant{};
  TREFOIL_UNROLL
  for (int j = 0; j < 3; ++j) determinant = mad(w(2, j), conj(conjugate_cross(w, 0, 1, j)), determinant);
  const double phase = std::atan2(determinant.im, determinant.re);
  Matrix y = unit_matrix();
  TREFOIL_NO_UNROLL
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    jacobi_rotation(w, y, 0, 1);
    jacobi_rotation(w, y, 0, 2);
    jacobi_rotation(w, y, 1, 2);
  }
  std::array<double, 3> sigma{};
  TREFOIL_UNROLL
  for (int k = 0; k < 3; ++k) sigma[k] = std::sqrt(abs2(w(0, k)) + abs2(w(1, k)) + abs2(w(2, k)));
  const double least = std::fmin(sigma[0], std::fmin(sigma[1], sigma[2]));
  const int smallest = sigma[0] == least ? 0 : sigma[1] == least ? 1 : 2;

  std::array<Complex<double>, 3> turns{};  // exp(-i theta)
  double angle = 0;
  TREFOIL_NO_UNROLL
  for (int step = 0; step < newton_steps; ++step) {
    const Complex<double> own{std::cos(angle), -std::sin(angle)};
    double excess = angle - phase;
    double slope = 1;
    TREFOIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      turns[k] = own;
      if (k == smallest) continue;
      const double sine = -least / sigma[k] * own.im;
      turns[k] = {std::sqrt(mad(-sine, sine, 1.0)), -sine};
      excess += std::asin(sine);
      slope += least / sigma[k] * own.re / turns[k].re;
    }
    if (std::fabs(excess) < 1e-15) break;
    angle -= excess / slope;
  }
  return Matrix::from([&](int i, int k) { return 1 / sigma[k] * (turns[k] * w(i, k)); }) * adjoint(y);
}

// The items are link_items(lattice). Links in time stay.
struct ApeStep {
  static std::string name() { return "APE step"; }
  static Cost cost() { return {2 * LinkView::link_bytes, 12 * matrix_product_flops + 3000}; }

  TREFOIL_INLINE void operator()(int item) const {
    const auto [site, mu] = link_item(item);
    if (site >= links.geometry.volume()) return;
    const Site s = links.geometry.site(site);
    Matrix u = links(s, mu);
    if (mu != time_direction) u = closest_su3(u + adjoint(staple_sum<false>(links, s, mu, {0, alpha, 0})));
    out.store(s, mu, u);
  }

  LinkView links;
  LinkWriter out;
  double alpha;
};

// One flavour on all sites of a block with its deep halos.
using ExtendedQuarks = Tiles<double, 24>;

// Between the two parities and an extended field. An item is a site.
struct CopyExtended {
  static std::string name() { return "copy for smearing"; }
  static Cost cost() { return {.bytes = 2 * ExtendedQuarks::site_bytes}; }

  TREFOIL_INLINE void operator()(int site) const {
    const Site s = geometry.site(site);
    const SpinorWriter<Precision::full> field = s.parity() == Parity::even ? even : odd;
    if (extending) {
      extended.store(geometry.extended_index(s),
                     bits_as<std::array<double, 24>>(field.load(first + site / 2)));
    } else {
      field.store(first + site / 2, bits_as<SiteSpinor<double>>(extended.load(geometry.extended_index(s))));
    }
  }

  Geometry geometry;
  ExtendedQuarks extended;
  SpinorWriter<Precision::full> even, odd;
  int first;  // of the flavour
  bool extending;
};

// An item is a site.
struct GaussianStep {
  static std::string name() { return "Gaussian step"; }
  static Cost cost() { return {3 * LinkView::link_bytes + 2 * ExtendedQuarks::site_bytes, 2100}; }

  TREFOIL_INLINE void operator()(int site) const {
    const Geometry& geometry = links.geometry;
    const Site s = geometry.site(site);
    const auto at = [&](Site place) {
      return bits_as<SiteSpinor<double>>(in.load(geometry.extended_index(place)));
    };
    SiteSpinor<double> sum = at(s);
    TREFOIL_NO_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Hop hop{face / 2, 1 - 2 * (face % 2)};
      const Complex<double> phase = hop.mu == 0 ? phases[0] : hop.mu == 1 ? phases[1] : phases[2];
      const Matrix u = g * (hop.sign > 0 ? phase : conj(phase)) * link_along(links, s, hop);
      const SiteSpinor<double> psi = at(hop.from(s));
      TREFOIL_UNROLL
      for (int i = 0; i < 12; ++i) {
        TREFOIL_UNROLL
        for (int colour = 0; colour < 3; ++colour)
          sum[i] = mad(u(i % 3, colour), psi[i - i % 3 + colour], sum[i]);
      }
    }
    const double scale = 1 / mad(6.0, g, 1.0);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) sum[i] = scale * sum[i];
    out.store(geometry.extended_index(s), bits_as<std::array<double, 24>>(sum));
  }

  LinkView links;
  std::array<Complex<double>, 4> phases;
  ExtendedQuarks in, out;
  double g;
};

}  // namespace trefoil
