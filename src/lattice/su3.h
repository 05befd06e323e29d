// Functions of one link.
#pragma once

#include "lattice/colour.h"

namespace trefoil {

// Re tr(a b^+)
TREFOIL_INLINE double real_overlap(const Matrix& a, const Matrix& b) {
  double sum = 0;
  TREFOIL_UNROLL
  for (int k = 0; k < 9; ++k) sum = add_real_dot(a(k / 3, k % 3), b(k / 3, k % 3), sum);
  return sum;
}

TREFOIL_INLINE double algebra_dot(const Algebra& f, const Algebra& g) {
  double sum = 0;
  TREFOIL_UNROLL
  for (int a = 0; a < 8; ++a) sum = mad(f[a], g[a], sum);
  return sum;
}

// factor * a + b
TREFOIL_INLINE Matrix add_scaled(double factor, const Matrix& a, const Matrix& b) {
  return Matrix::from([&](int i, int j) { return mad(factor, a(i, j), b(i, j)); });
}

// Sets one row to the conjugate cross product of the two that follow it cyclically.
TREFOIL_INLINE void complete_row(Matrix& u, int row) {
  TREFOIL_UNROLL
  for (int j = 0; j < 3; ++j) u(row, j) = conjugate_cross(u, (row + 1) % 3, (row + 2) % 3, j);
}

TREFOIL_INLINE void normalise_row(Matrix& u, int row) {
  const double scale = 1 / std::sqrt(abs2(u(row, 0)) + abs2(u(row, 1)) + abs2(u(row, 2)));
  TREFOIL_UNROLL
  for (int j = 0; j < 3; ++j) u(row, j) = scale * u(row, j);
}

// tmLQCD's projection to SU(3). The middle row comes last, so the outer two give it back bit for bit.
TREFOIL_INLINE Matrix projected(Matrix u) {
  normalise_row(u, 0);
  normalise_row(u, 1);
  complete_row(u, 2);
  complete_row(u, 1);
  return u;
}

// h sum_a p_a lambda_a
TREFOIL_INLINE Matrix hermitian_matrix(double h, const Algebra& p) {
  const double third = h * p[2];
  const double eighth = h * p[7] * 0.57735026918962576451;
  return {{{{eighth + third, 0}, {h * p[0], -h * p[1]}, {h * p[3], -h * p[4]}},
           {{h * p[0], h * p[1]}, {eighth - third, 0}, {h * p[5], -h * p[6]}},
           {{h * p[3], h * p[4]}, {h * p[5], h * p[6]}, {-2 * eighth, 0}}}};
}

// exp(i Q) for Q = h sum_a p_a lambda_a, exact to rounding. By Cayley and Hamilton Q^3 = c1 Q + c0, so the
// Taylor series is summed on the three coefficients of f0 + f1 Q + f2 Q^2.
TREFOIL_SHARED Matrix exponential(double h, const Algebra& p) {
  constexpr int order = 18;  // 1 / 19! < 1e-17, and c1 <= 3/4 keeps the eigenvalues within 1
  constexpr int most_halvings = 40;
  double c1 = h * h * algebra_dot(p, p);
  int halvings = 0;
  for (; c1 > 0.75 && halvings < most_halvings; ++halvings) {
    h *= 0.5;
    c1 *= 0.25;
  }
  const Matrix q = hermitian_matrix(h, p);
  const Matrix q2 = q * q;
  const double c0 = real_overlap(q2, q) * (1.0 / 3);
  Complex<double> f0{1, 0};
  Complex<double> f1{0, 0};
  Complex<double> f2{0, 0};
  TREFOIL_UNROLL
  for (int k = order; k > 0; --k) {  // f <- 1 + (i Q / k) f
    const double inverse = 1.0 / k;
    const Complex<double> next = mad(inverse * c0, times_i(f2), Complex<double>{1, 0});
    const Complex<double> linear = inverse * times_i(mad(c1, f2, f0));
    f2 = inverse * times_i(f1);
    f1 = linear;
    f0 = next;
  }
  Matrix result = Matrix::from(
      [&](int i, int j) { return mad(f2, q2(i, j), i == j ? mad(f1, q(i, j), f0) : f1 * q(i, j)); });
  TREFOIL_NO_UNROLL
  for (int i = 0; i < halvings; ++i) result = result * result;
  return result;
}

}  // namespace trefoil
