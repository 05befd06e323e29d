// The site-diagonal part A = 1 + T + masses of the operator: storing, applying and inverting it.
//
// T is Sheikholeslami and Wohlert's term (Nucl. Phys. B259 (1985) 572), kappa c_sw i sigma_mu_nu F_mu_nu
// summed over the planes, with F from the four plaquettes around a site. It commutes with gamma_5, so in the
// chiral basis it is two Hermitian 6x6 matrices. On each, the six sigma_mu_nu are the three Pauli matrices up
// to signs:
//   T = kappa c_sw sum_k sigma_k (x) t_k,   t_k = the magnetic -+ the electric field along k.
// The three Hermitian colour matrices t_k take 27 reals, where the 6x6 matrix would take 36.
//
// They hold no quark parameter, so one field serves all quarks. A stored inverse would be needed for each
// mass and sign of the twist, and reading it takes longer than solving the 6x6 system in registers. So A is
// inverted on the fly, and there is no work space.
#pragma once

#include "dirac/spin.h"
#include "lattice/lanes.h"

namespace trefoil {

// The t_k of one chirality: entries (0,1), (0,2), (1,2) of each, then the nine diagonal reals.
template <class Real>
struct CloverBlock {
  static constexpr int size = 14;
  std::array<Complex<Real>, size> values;

  static constexpr int upper_place(int k, int row, int column) { return 3 * k + row + column - 1; }
  // Among the 28 numbers of a site. Each chirality starts a chunk in every precision; their ends share one.
  static constexpr int stored_place(int chirality, int i) {
    return i < 12 ? 12 * chirality + i : 12 + 2 * chirality + i;
  }
  // Counted in reals.
  static constexpr int diagonal_place(int k, int row) { return 18 + 3 * k + row; }

  TREFOIL_INLINE Real diagonal(int k, int row) const {
    const int place = diagonal_place(k, row);
    return place % 2 == 0 ? values[place / 2].re : values[place / 2].im;
  }

  TREFOIL_INLINE Complex<Real> off_diagonal(int k, int row, int column) const {
    return row < column ? values[upper_place(k, row, column)] : conj(values[upper_place(k, column, row)]);
  }

  // The 6x6 matrix is [[t_3, t_1 - i t_2], [t_1 + i t_2, -t_3]].
  TREFOIL_INLINE Real matrix_diagonal(int i) const { return i < 3 ? diagonal(2, i) : -diagonal(2, i - 3); }

  TREFOIL_INLINE Complex<Real> matrix_off_diagonal(int i, int j) const {
    if (i / 3 == j / 3) return i < 3 ? off_diagonal(2, i, j) : -off_diagonal(2, i - 3, j - 3);
    const int row = i < j ? i : j;
    const int column = (i < j ? j : i) - 3;
    const Complex<Real> entry = row == column
                                    ? Complex<Real>{diagonal(0, row), -diagonal(1, row)}
                                    : off_diagonal(0, row, column) - times_i(off_diagonal(1, row, column));
    return i < j ? entry : conj(entry);
  }
};

// An entry of t_k is a sum of 16 entries of unitary matrices, over 8.
constexpr float clover_bound = 2;

// The clover term on the sites of one parity.
template <Precision P>
struct CloverView {
  using Real = RealOf<P>;
  using Storage = Tiles<Stored<P>, 2 * CloverBlock<Real>::size>;
  static constexpr double unit = P == Precision::half ? double{clover_bound} / fixed_point_range : 1;

  Storage tiles;

  // As unpacked, in multiples of `unit`.
  TREFOIL_INLINE auto unscaled(int site, int chirality) const {
    constexpr int per_chunk = Storage::per_chunk;
    constexpr int end_size = per_chunk == 4 ? 4 : 2;
    const auto start = tiles.template load<12, Reading::once>(site, 12 / per_chunk * chirality);
    const auto end = tiles.template load<end_size, Reading::once>(site, (24 + 2 * chirality) / per_chunk);
    std::array<Stored<P>, CloverBlock<Real>::size> stored;
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) stored[i] = start[i];
    TREFOIL_UNROLL
    for (int i = 0; i < 2; ++i) stored[12 + i] = chirality == 0 ? end[i] : end[end_size - 2 + i];
    return unpack(stored);
  }

  TREFOIL_INLINE CloverBlock<Real> load(int site, int chirality, Real factor) const {
    return {scaled<P>(factor, unscaled(site, chirality))};
  }
};

// sum += (shift + T) v on one chirality.
template <class Real>
TREFOIL_SHARED void add_product(Complex<Real>* __restrict sum, const CloverBlock<Real>& t,
                                Complex<Real> shift, const Complex<Real>* __restrict v) {
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i) {
    Complex<Real> total = mad(Complex<Real>{shift.re + t.matrix_diagonal(i), shift.im}, v[i], sum[i]);
    TREFOIL_UNROLL
    for (int j = 0; j < 6; ++j) {
      if (j != i) total = mad(t.matrix_off_diagonal(i, j), v[j], total);
    }
    sum[i] = total;
  }
}

// v = (shift + T)^-1 v on one chirality. Returns |det|^2.
//
// Gaussian elimination, a row at a time so that only the upper triangle stays in registers. There is no
// pivoting: 1 + T is positive on the fields of a simulation, and every solve checks its true residual.
template <class Real>
TREFOIL_SHARED Real solve_in_place(const CloverBlock<Real>& t, Complex<Real> shift,
                                   Complex<Real>* __restrict v) {
  Complex<Real> upper[6][6];
  Real determinant2 = 1;
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i) {
    Complex<Real> row[6];
    TREFOIL_UNROLL
    for (int j = 0; j < 6; ++j) {
      row[j] =
          j == i ? Complex<Real>{shift.re + t.matrix_diagonal(i), shift.im} : t.matrix_off_diagonal(i, j);
    }
    TREFOIL_UNROLL
    for (int k = 0; k < i; ++k) {
      TREFOIL_UNROLL
      for (int j = k + 1; j < 6; ++j) row[j] = mad(-row[k], upper[k][j], row[j]);
      v[i] = mad(-row[k], v[k], v[i]);
    }
    const Real pivot2 = abs2(row[i]);
    const Complex<Real> inverse = reciprocal(pivot2) * conj(row[i]);
    determinant2 = determinant2 * pivot2;
    TREFOIL_UNROLL
    for (int j = i + 1; j < 6; ++j) upper[i][j] = inverse * row[j];
    v[i] = inverse * v[i];
  }
  TREFOIL_UNROLL
  for (int i = 4; i >= 0; --i) {
    TREFOIL_UNROLL
    for (int j = 5; j > i; --j) v[i] = mad(-upper[i][j], v[j], v[i]);
  }
  return determinant2;
}

// The same for a real shift. The matrix is then Hermitian, and L D L^+ takes three fifths of the arithmetic.
template <class Real>
TREFOIL_SHARED void solve_hermitian_in_place(const CloverBlock<Real>& t, Real shift,
                                             Complex<Real>* __restrict v) {
  Complex<Real> upper[6][6];
  Real inverse_pivots[6];
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i) {
    Real pivot = shift + t.matrix_diagonal(i);
    TREFOIL_UNROLL
    for (int j = i + 1; j < 6; ++j) upper[i][j] = t.matrix_off_diagonal(i, j);
    TREFOIL_UNROLL
    for (int k = 0; k < i; ++k) {
      const Complex<Real> factor = -inverse_pivots[k] * upper[k][i];
      pivot = add_real_dot(factor, upper[k][i], pivot);
      TREFOIL_UNROLL
      for (int j = i + 1; j < 6; ++j) upper[i][j] = mad(conj(factor), upper[k][j], upper[i][j]);
      v[i] = mad(conj(factor), v[k], v[i]);
    }
    inverse_pivots[i] = reciprocal(pivot);
  }
  TREFOIL_UNROLL
  for (int i = 5; i >= 0; --i) {
    TREFOIL_UNROLL
    for (int j = 5; j > i; --j) v[i] = mad(-upper[i][j], v[j], v[i]);
    v[i] = inverse_pivots[i] * v[i];
  }
}

// A on the sites of one parity.
//
// On the upper chirality the mass matrix M = i twist tau_3 - splitting tau_1 is S [[d, -splitting], [0, -d]]
// S^-1 with S = [[1, 0], [shear, 1]] and |shear| <= 1; on the lower one it is the conjugate. So a doublet
// needs two 6x6 solves on each chirality, whichever of its two masses is the larger. One flavour has d = i
// twist.
template <Precision P>
struct SiteDiagonal {
  using Real = RealOf<P>;
  using Value = Lanes<Real>;
  template <std::size_t Flavours>
  using Flavoured = std::array<SiteSpinor<Value>, Flavours>;

  CloverView<P> clover;
  Real clover_factor;
  std::array<Real, 2> twists;  // of each flavour
  Real splitting;
  Complex<Real> d;
  Complex<Real> shear;

  // sum += A v
  template <std::size_t Flavours>
  TREFOIL_INLINE void add_applied(const LaneSites& sites, Flavoured<Flavours>& sum,
                                  const Flavoured<Flavours>& v) const {
    TREFOIL_UNROLL
    for (int chirality = 0; chirality < 2; ++chirality) {
      const int first = 6 * chirality;
      const CloverBlock<Value> t = block(sites, chirality);
      TREFOIL_UNROLL
      for (int f = 0; f < static_cast<int>(Flavours); ++f) {
        add_product(&sum[f][first], t, {1, chirality == 0 ? twists[f] : -twists[f]}, &v[f][first]);
        if constexpr (Flavours == 2) {
          TREFOIL_UNROLL
          for (int i = first; i < first + 6; ++i) sum[f][i] = mad(Value{-splitting}, v[1 - f][i], sum[f][i]);
        }
      }
    }
  }

  // v = A^-1 v
  template <std::size_t Flavours>
  TREFOIL_SHARED void invert(const LaneSites& sites, Flavoured<Flavours>& v) const {
    if constexpr (Flavours == 2) {
      if (d.im == 0) return invert_chiralities<true>(sites, v);
    }
    invert_chiralities<false>(sites, v);
  }

 private:
  // A loop spares the instruction cache; only single precision gains more by loading both halves early.
  template <bool RealMass, std::size_t Flavours>
  TREFOIL_INLINE void invert_chiralities(const LaneSites& sites, Flavoured<Flavours>& v) const {
    if constexpr (P == Precision::single) {
      invert_and_swap<RealMass>(sites, 0, v);
      invert_and_swap<RealMass>(sites, 1, v);
    } else {
      TREFOIL_NO_UNROLL
      for (int chirality = 0; chirality < 2; ++chirality) invert_and_swap<RealMass>(sites, chirality, v);
    }
  }

  TREFOIL_SHARED CloverBlock<Value> block(const LaneSites& sites, int chirality) const {
    return {scaled<P>(Value{clover_factor},
                      gather([&](int lane) { return clover.unscaled(sites[lane], chirality); }))};
  }

  // Inverts on the first half of each spinor. Swapping the halves then lets both chiralities run the same
  // code.
  template <bool RealMass, std::size_t Flavours>
  TREFOIL_INLINE void invert_and_swap(const LaneSites& sites, int chirality, Flavoured<Flavours>& v) const {
    const CloverBlock<Value> t = block(sites, chirality);
    const Complex<Real> mass = chirality == 0 ? d : conj(d);
    Complex<Value>* first = v[0].data();
    if constexpr (Flavours == 1) {
      solve_in_place(t, {1, mass.im}, first);
    } else {
      const auto s = complex_cast<Value>(chirality == 0 ? shear : conj(shear));
      const auto solve = [&](Complex<Real> m, Complex<Value>* x) {
        if constexpr (RealMass) {
          solve_hermitian_in_place(t, Value{1 + m.re}, x);
        } else {
          solve_in_place(t, {1 + m.re, m.im}, x);
        }
      };
      Complex<Value>* second = v[1].data();
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) second[i] = mad(-s, first[i], second[i]);
      solve(-mass, second);
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) first[i] = mad(Value{splitting}, second[i], first[i]);
      solve(mass, first);
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) second[i] = mad(s, first[i], second[i]);
    }
    TREFOIL_UNROLL
    for (std::size_t i = 0; i < 6 * Flavours; ++i) {
      const Complex<Value> upper = v[i / 6][i % 6];
      v[i / 6][i % 6] = v[i / 6][6 + i % 6];
      v[i / 6][6 + i % 6] = upper;
    }
  }
};

}  // namespace trefoil
