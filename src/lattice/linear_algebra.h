// Vector operations on quark fields. The fields are in double precision unless it says otherwise.
#pragma once

#include <complex>

#include "lattice/spinor.h"

namespace trefoil {

// out = a x + b y. `out` may be x or y.
void combine(Spinor& out, std::complex<double> a, const Spinor& x, std::complex<double> b, const Spinor& y);

// y += a x
inline void add(Spinor& y, std::complex<double> a, const Spinor& x) { combine(y, a, x, 1, y); }

// out = factor * in, between any two precisions. Where only one field has several sides, `side` picks one.
void assign(Spinor& out, const Spinor& in, double factor = 1, int side = 0);

// x = gamma_5 x
void multiply_by_gamma5(Spinor& x);

// x = tau_1 x; one flavour stays as it is.
void swap_flavours(Spinor& x);

// x^+ y and x^+ x, over all ranks.
std::complex<double> dot(const Spinor& x, const Spinor& y);
inline double norm2(const Spinor& x) { return dot(x, x).real(); }

// The largest x^+ x of one site and flavour, over all ranks. A local mode shows in it on any volume.
double peak_norm2(const Spinor& x);

}  // namespace trefoil
