// The spin structure of a hop, in the chiral basis.
//
// The hop across face 2 mu + 1 (forward) has the factor 1 - gamma_mu, that across face 2 mu has 1 + gamma_mu.
// Either maps (u, l) to (h, C^+ h) with h = u + C l, where C has one power of i in each row.
#pragma once

#include "lattice/colour.h"
#include "lattice/spinor.h"

namespace trefoil {

template <class Real>
using HalfSpinor = std::array<Complex<Real>, 6>;

// Row `spin` of C is i^power in column `partner`.
constexpr int partner(int face, int spin) { return face < 4 ? 1 - spin : spin; }

constexpr int power(int face, int spin) {
  const int mu = face / 2;
  const int forward = mu == 0 ? 1 : mu == 1 ? 2 * spin : mu == 2 ? 1 + 2 * spin : 0;
  return face % 2 == 1 ? forward : forward + 2;
}

template <class Real>
TREFOIL_INLINE Complex<Real> times_power_of_i(int exponent, Complex<Real> a) {
  const Complex<Real> turned = (exponent & 1) != 0 ? times_i(a) : a;
  return (exponent & 2) != 0 ? -turned : turned;
}

template <int Face, class Real>
TREFOIL_INLINE HalfSpinor<Real> project(const SiteSpinor<Real>& psi) {
  HalfSpinor<Real> h;
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i) {
    const auto lower = times_power_of_i(power(Face, i / 3), psi[6 + 3 * partner(Face, i / 3) + i % 3]);
    h[i] = psi[i] + lower;
  }
  return h;
}

// Component i of U h.
template <class Real>
TREFOIL_INLINE Complex<Real> transported(const ColourMatrix<Real>& u, const HalfSpinor<Real>& h, int i) {
  const int row = i % 3;
  const int first = i - row;
  return mad(u(row, 2), h[first + 2], mad(u(row, 1), h[first + 1], u(row, 0) * h[first]));
}

// sum += factor (U h, C^+ U h), for a `u` from HopLinks<P>.
template <int Face, Precision P, class Real>
TREFOIL_INLINE void add_hop(SiteSpinor<Real>& __restrict sum, Real factor, const ColourMatrix<Real>& u,
                            const HalfSpinor<Real>& h) {
  const Real middle_factor = Real{low_unit<P>} * factor;
  TREFOIL_UNROLL
  for (int i = 0; i < 6; ++i) {
    const Complex<Real> moved = transported(u, h, i);
    const Real weight = i % 3 == 1 ? middle_factor : factor;
    const int lower = 6 + 3 * partner(Face, i / 3) + i % 3;
    sum[i] = mad(weight, moved, sum[i]);
    sum[lower] = mad(weight, times_power_of_i(8 - power(Face, i / 3), moved), sum[lower]);
  }
}

}  // namespace trefoil
