// The site-diagonal part A of the operator: storing, applying and inverting it.
//
// On each chirality T = kappa c_sw sum_k sigma_k (x) t_k with three Hermitian colour matrices t_k. They hold
// no quark parameter, so one field serves all quarks, and A is inverted on the fly.
#pragma once

#include "dirac/spin.h"

namespace trefoil {

// The t_k of one chirality: entries (0,1), (0,2), (1,2) of each, then the nine diagonal reals.
template <class Real>
struct CloverBlock {
  static constexpr int size = 14;
  std::array<Complex<Real>, size> values;

  static constexpr int upper_place(int k, int row, int column) { return 3 * k + row + column - 1; }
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

  template <int Chirality>
  TREFOIL_INLINE CloverBlock<Real> load(int site, Real factor) const {
    constexpr int size = CloverBlock<Real>::size;
    constexpr int first = size * Chirality;
    CloverBlock<Real> block{unpack(tiles.template load<size, Reading::once, first % Storage::per_chunk>(
        site, first / Storage::per_chunk))};
    TREFOIL_UNROLL
    for (int i = 0; i < size; ++i) block.values[i] = factor * block.values[i];
    return block;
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
    determinant2 *= pivot2;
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

// A on the sites of one parity.
//
// On the upper chirality the mass matrix M = i twist tau_3 - splitting tau_1 is S [[d, -splitting], [0, -d]]
// S^-1 with S = [[1, 0], [shear, 1]] and |shear| <= 1; on the lower one it is the conjugate. So a doublet
// needs two 6x6 solves on each chirality, whichever of its two masses is the larger. One flavour has d = i
// twist.
template <Precision P>
struct SiteDiagonal {
  using Real = RealOf<P>;
  template <std::size_t Flavours>
  using Flavoured = std::array<SiteSpinor<Real>, Flavours>;

  CloverView<P> clover;
  Real clover_factor;
  Real twist;
  Real splitting;
  Complex<Real> d;
  Complex<Real> shear;

  // sum += A v
  template <std::size_t Flavours>
  TREFOIL_INLINE void add_applied(int site, Flavoured<Flavours>& sum, const Flavoured<Flavours>& v) const {
    add_applied_on<0>(site, sum, v);
    add_applied_on<1>(site, sum, v);
  }

  // v = A^-1 v
  template <std::size_t Flavours>
  TREFOIL_INLINE void invert(int site, Flavoured<Flavours>& v) const {
    invert_on<0>(site, v);
    invert_on<1>(site, v);
  }

 private:
  template <int Chirality, std::size_t Flavours>
  TREFOIL_INLINE void add_applied_on(int site, Flavoured<Flavours>& sum, const Flavoured<Flavours>& v) const {
    constexpr int first = 6 * Chirality;
    const auto t = clover.template load<Chirality>(site, clover_factor);
    TREFOIL_UNROLL
    for (std::size_t f = 0; f < Flavours; ++f) {
      add_product(&sum[f][first], t, {1, f == Chirality ? twist : -twist}, &v[f][first]);
      if constexpr (Flavours == 2) {
        TREFOIL_UNROLL
        for (int i = first; i < first + 6; ++i) sum[f][i] = mad(-splitting, v[1 - f][i], sum[f][i]);
      }
    }
  }

  template <int Chirality, std::size_t Flavours>
  TREFOIL_INLINE void invert_on(int site, Flavoured<Flavours>& v) const {
    const auto t = clover.template load<Chirality>(site, clover_factor);
    const Complex<Real> mass = Chirality == 0 ? d : conj(d);
    Complex<Real>* first = &v[0][6 * Chirality];
    if constexpr (Flavours == 1) {
      solve_in_place(t, {1, mass.im}, first);
    } else {
      const Complex<Real> s = Chirality == 0 ? shear : conj(shear);
      Complex<Real>* second = &v[1][6 * Chirality];
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) second[i] = mad(-s, first[i], second[i]);
      solve_in_place(t, {1 - mass.re, -mass.im}, second);
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) first[i] = mad(splitting, second[i], first[i]);
      solve_in_place(t, {1 + mass.re, mass.im}, first);
      TREFOIL_UNROLL
      for (int i = 0; i < 6; ++i) second[i] = mad(s, first[i], second[i]);
    }
  }
};

}  // namespace trefoil
