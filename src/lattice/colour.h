// 3x3 colour matrices and the algebra su(3).
#pragma once

#include "lattice/complex.h"

namespace trefoil {

template <class Real>
struct ColourMatrix {
  Complex<Real> e[3][3];

  TREFOIL_INLINE Complex<Real>& operator()(int row, int column) { return e[row][column]; }
  TREFOIL_INLINE const Complex<Real>& operator()(int row, int column) const { return e[row][column]; }

  // The matrix with the entries entry(row, column).
  template <class Entry>
  TREFOIL_INLINE static ColourMatrix from(Entry entry) {
    return {{{entry(0, 0), entry(0, 1), entry(0, 2)},
             {entry(1, 0), entry(1, 1), entry(1, 2)},
             {entry(2, 0), entry(2, 1), entry(2, 2)}}};
  }
};

using Matrix = ColourMatrix<double>;

TREFOIL_INLINE Matrix unit_matrix() {
  return Matrix::from([](int i, int j) { return Complex<double>{i == j ? 1.0 : 0.0, 0.0}; });
}

TREFOIL_INLINE Matrix operator+(const Matrix& a, const Matrix& b) {
  return Matrix::from([&](int i, int j) { return a(i, j) + b(i, j); });
}

TREFOIL_INLINE Matrix operator-(const Matrix& a, const Matrix& b) {
  return Matrix::from([&](int i, int j) { return a(i, j) - b(i, j); });
}

TREFOIL_INLINE Matrix operator*(double a, const Matrix& b) {
  return Matrix::from([&](int i, int j) { return a * b(i, j); });
}

TREFOIL_INLINE Matrix operator*(Complex<double> a, const Matrix& b) {
  return Matrix::from([&](int i, int j) { return a * b(i, j); });
}

TREFOIL_INLINE Matrix adjoint(const Matrix& a) {
  return Matrix::from([&](int i, int j) { return conj(a(j, i)); });
}

TREFOIL_SHARED Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product;
  TREFOIL_UNROLL
  for (int i = 0; i < 3; ++i) {
    TREFOIL_UNROLL
    for (int j = 0; j < 3; ++j)
      product(i, j) = mad(a(i, 2), b(2, j), mad(a(i, 1), b(1, j), a(i, 0) * b(0, j)));
  }
  return product;
}

TREFOIL_INLINE Complex<double> trace(const Matrix& a) { return a(0, 0) + a(1, 1) + a(2, 2); }

// Entry `column` of conj(row a x row b): the remaining row of an SU(3) matrix, for cyclic a, b.
template <class Real>
TREFOIL_INLINE Complex<Real> conjugate_cross(const ColourMatrix<Real>& u, int a, int b, int column) {
  const int next = (column + 1) % 3;
  const int last = (column + 2) % 3;
  return conj(mad(u(a, next), u(b, last), -u(a, last) * u(b, next)));
}

// The components of an element of su(3) along the Gell-Mann matrices.
using Algebra = std::array<double, 8>;

// F_a = Re tr(i lambda_a W)
TREFOIL_INLINE Algebra force_components(const Matrix& w) {
  constexpr double inverse_root_3 = 0.57735026918962576451;
  return {-w(0, 1).im - w(1, 0).im, w(1, 0).re - w(0, 1).re,
          w(1, 1).im - w(0, 0).im,  -w(0, 2).im - w(2, 0).im,
          w(2, 0).re - w(0, 2).re,  -w(1, 2).im - w(2, 1).im,
          w(2, 1).re - w(1, 2).re,  inverse_root_3 * (2 * w(2, 2).im - w(0, 0).im - w(1, 1).im)};
}

}  // namespace trefoil
