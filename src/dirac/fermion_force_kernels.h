// With r the extension of Y to all sites, and gamma_5 l that of X, the force is the derivative of
// Re(l^+ gamma_5 (A - H) r).
#pragma once

#include "dirac/clover.h"
#include "dirac/hopping.h"
#include "lattice/gauge_field.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

// W = [(1 - gamma_mu) z U far(x + mu)] (gamma_5 near(x))^+ on the forward links of one parity. The hopping
// force is -kappa times the sum of this for (far, near) = (r, l) and (l, r).
struct HoppingForce {
  static std::string name() { return "hopping force"; }
  Cost cost() const {
    return {384.0 + 8 * MomentumView::link_bytes + 2 * flavours * FullView::site_bytes, 1300.0 * flavours};
  }

  TREFOIL_INLINE void operator()(int site) const {
    const Site s = geometry.site(parity, site);
    const int index = geometry.index(s);
    for_each_constant<4>([&](auto mu) {
      constexpr int face = 2 * mu() + 1;
      const Matrix u = links.load<face>(site);
      Matrix w{};
      TREFOIL_NO_UNROLL
      for (int f = 0; f < flavours; ++f) {
        const auto there = project<face>(far.across<face, true>(s, index, f));
        const auto here = project<opposite(face)>(near.load(site + f * far.flavour_stride));
        TREFOIL_UNROLL
        for (int i = 0; i < 6; ++i) {
          const Complex<double> moved = transported(u, there, i);
          TREFOIL_UNROLL
          for (int column = 0; column < 3; ++column) {
            w(i % 3, column) = mad(moved, conj(here[i / 3 * 3 + column]), w(i % 3, column));
          }
        }
      }
      momenta.add(index, mu(), weight, force_components(w));
    });
  }

  Geometry geometry;
  Parity parity;
  int flavours;
  HopLinks<Precision::full> links;
  Neighbours<Precision::full> far;
  FullView near;
  MomentumWriter momenta;
  double weight;
};

// A Hermitian colour matrix: entries (0,1), (0,2), (1,2), then the diagonal.
struct Hermitian {
  std::array<double, 10> reals;

  // += a b^+ + b a^+ for colour vectors, with `a` turned by i^exponent.
  TREFOIL_INLINE void add_outer(int exponent, const Complex<double>* a, const Complex<double>* b) {
    TREFOIL_UNROLL
    for (int row = 0; row < 3; ++row) {
      const Complex<double> turned = times_power_of_i(exponent, a[row]);
      reals[6 + row] = add_real_dot(turned + turned, b[row], reals[6 + row]);
      TREFOIL_UNROLL
      for (int column = row + 1; column < 3; ++column) {
        const int place = 2 * (row + column - 1);
        Complex<double> entry = mad(turned, conj(b[column]), Complex<double>{reals[place], reals[place + 1]});
        entry = mad(b[row], conj(times_power_of_i(exponent, a[column])), entry);
        reals[place] = entry.re;
        reals[place + 1] = entry.im;
      }
    }
  }

  TREFOIL_INLINE Matrix matrix() const {
    return Matrix::from([this](int row, int column) -> Complex<double> {
      if (row == column) return {reals[6 + row], 0};
      const int place = 2 * (row + column - 1);
      return {reals[place], row < column ? reals[place + 1] : -reals[place + 1]};
    });
  }
};

// s_k + s_k^+ on one chirality, with s_k the spin trace of sigma_k B, for B a sum of outer products.
struct SpinTraces {
  std::array<Hermitian, 3> traces;

  // B += r l^+
  TREFOIL_SHARED void add(const Complex<double>* r, const Complex<double>* l) {
    traces[0].add_outer(0, r + 3, l);
    traces[0].add_outer(0, r, l + 3);
    traces[1].add_outer(3, r + 3, l);
    traces[1].add_outer(1, r, l + 3);
    traces[2].add_outer(0, r, l);
    traces[2].add_outer(2, r + 3, l + 3);
  }
};

// For each site and plane, the matrix Lambda / i that the derivative inserts in the clover leaves.
// Planes 0 to 2 are (t, k), and 3 to 5 are (i, j), for cyclic i, j, k.
struct InsertionView {
  using Storage = Tiles<double, 60>;

  Geometry geometry;
  Storage tiles;

  TREFOIL_INLINE static int plane(int mu, int nu) {
    return mu == time_direction ? nu : nu == time_direction ? mu : 6 - mu - nu;
  }

  // The sign of (mu, nu) against the orientation of its plane.
  TREFOIL_INLINE static int orientation(int mu, int nu) {
    return mu == time_direction || (nu != time_direction && nu == (mu + 1) % 3) ? 1 : -1;
  }

  TREFOIL_INLINE Matrix operator()(Site s, int plane_index) const {
    return Hermitian{tiles.load<10>(geometry.extended_index(s), 5 * plane_index)}.matrix();
  }

  // The weights are those of the two chiralities.
  TREFOIL_INLINE void add(Site s, double upper_weight, const SpinTraces& upper, double lower_weight,
                          const SpinTraces& lower) const {
    const int site = geometry.extended_index(s);
    TREFOIL_UNROLL
    for (int p = 0; p < 6; ++p) {
      auto reals = tiles.load<10>(site, 5 * p);
      TREFOIL_UNROLL
      for (int i = 0; i < 9; ++i) {
        reals[i] = mad(p < 3 ? -upper_weight : upper_weight, upper.traces[p % 3].reals[i],
                       mad(lower_weight, lower.traces[p % 3].reals[i], reals[i]));
      }
      tiles.store(site, reals, 5 * p);
    }
  }
};

// B = r (gamma_5 l)^+ on the sites of one parity.
struct InsertBilinear {
  static std::string name() { return "clover outer products"; }
  Cost cost() const {
    return {2.0 * InsertionView::Storage::site_bytes + 2 * flavours * FullView::site_bytes, 800.0 * flavours};
  }

  TREFOIL_INLINE void operator()(int site) const {
    std::array<SpinTraces, 2> sums{};
    TREFOIL_NO_UNROLL
    for (int f = 0; f < flavours; ++f) {
      const int item = site + f * insertions.geometry.half_volume();
      TREFOIL_UNROLL
      for (int chirality = 0; chirality < 2; ++chirality) {
        sums[chirality].add(r.tiles.load<6>(item, 6 * chirality).data(),
                            l.tiles.load<6>(item, 6 * chirality).data());
      }
    }
    insertions.add(insertions.geometry.site(parity, site), weight, sums[0], -weight, sums[1]);
  }

  InsertionView insertions;
  Parity parity;
  int flavours;
  FullView r, l;
  double weight;
};

// B = (1 + T + d)^-1 + (1 + T - d)^-1 on the even sites, column by column.
struct InsertInverse {
  static std::string name() { return "trace-log force"; }
  static Cost cost() { return {2 * InsertionView::Storage::site_bytes + 448, 28000}; }

  TREFOIL_INLINE void operator()(int site) const {
    TREFOIL_NO_UNROLL
    for (int chirality = 0; chirality < 2; ++chirality) {
      const auto t = diagonal.clover.load(site, chirality, diagonal.clover_factor);
      SpinTraces sum{};
      TREFOIL_NO_UNROLL
      for (int pass = 0; pass < 12; ++pass) {
        HalfSpinor<double> unit;
        TREFOIL_UNROLL
        for (int i = 0; i < 6; ++i) unit[i] = {i == pass / 2 ? 1.0 : 0.0, 0};
        HalfSpinor<double> column = unit;
        solve_in_place(t, Complex<double>{1, 0} + (pass % 2 == 0 ? diagonal.d : -diagonal.d), column.data());
        sum.add(column.data(), unit.data());
      }
      insertions.add(insertions.geometry.site(Parity::even, site), chirality == 0 ? weight : 0, sum,
                     chirality == 0 ? 0 : weight, sum);
    }
  }

  InsertionView insertions;
  SiteDiagonal<Precision::full> diagonal;
  double weight;
};

// ln |det(1 + T + d) det(1 + T - d)| on the even sites.
struct LogDeterminant {
  static std::string name() { return "trace-log"; }
  static Cost cost() { return {448, 2600}; }

  TREFOIL_INLINE Terms<1> operator()(int site) const {
    double product = 1;
    TREFOIL_NO_UNROLL
    for (int pass = 0; pass < 4; ++pass) {
      const auto t = diagonal.clover.load(site, pass / 2, diagonal.clover_factor);
      HalfSpinor<double> unused{};
      product *= solve_in_place(t, Complex<double>{1, 0} + (pass % 2 == 0 ? diagonal.d : -diagonal.d),
                                unused.data());
    }
    return {0.5 * std::log(product)};
  }

  SiteDiagonal<Precision::full> diagonal;
};

// W = -(1/8) sum over the six plaquettes V1 V2 V3 V4 of a link, with Lambda inserted at each corner in turn.
struct CloverLeafForce {
  static std::string name() { return "clover leaf force"; }
  static Cost cost() { return {LinkView::link_bytes + 2 * MomentumView::link_bytes + 120, 10600}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int index = link_item(item).site;
    const int mu = link_item(item).mu;
    if (index >= links.geometry.volume()) return;
    const Site start = links.geometry.site(index);
    const Site end = start.moved(mu, 1);
    Matrix total{};
    TREFOIL_NO_UNROLL
    for (int leaf = 0; leaf < 6; ++leaf) {
      const int nu = (mu + 1 + leaf / 2) % 4;
      const int side = leaf % 2 == 0 ? 1 : -1;
      const int plane = InsertionView::plane(mu, nu);
      // The link that leaves `from` along nu towards `side`.
      const auto sideways = [&](Site from) {
        const Matrix u = links(from.moved(nu, side > 0 ? 0 : -1), nu);
        return side > 0 ? u : adjoint(u);
      };
      Matrix path = sideways(end);
      Matrix inserted = insertions(end, plane) * path + path * insertions(end.moved(nu, side), plane);
      const auto extend = [&](const Matrix& link, Site corner) {
        path = path * link;
        inserted = inserted * link;
        inserted = inserted + path * insertions(corner, plane);
      };
      extend(adjoint(links(start.moved(nu, side), mu)), start.moved(nu, side));
      extend(adjoint(sideways(start)), start);
      total = total + static_cast<double>(side * InsertionView::orientation(mu, nu)) * inserted;
    }
    momenta.add(index, mu, 1, force_components(Complex<double>{0, -0.125} * (links(start, mu) * total)));
  }

  LinkView links;
  InsertionView insertions;
  MomentumWriter momenta;
};

}  // namespace trefoil
