// Complex numbers for kernels, with every fused multiply-add written out.
#pragma once

#include "device/portable.h"

namespace trefoil {

template <class Real>
struct Complex {
  Real re, im;

  TREFOIL_INLINE Complex& operator+=(Complex b) { return *this = {re + b.re, im + b.im}; }
  TREFOIL_INLINE Complex& operator-=(Complex b) { return *this = {re - b.re, im - b.im}; }
};

template <class To, class Real>
TREFOIL_INLINE Complex<To> complex_cast(Complex<Real> a) {
  return {static_cast<To>(a.re), static_cast<To>(a.im)};
}

template <class Real>
TREFOIL_INLINE Complex<Real> operator+(Complex<Real> a, Complex<Real> b) {
  return a += b;
}

template <class Real>
TREFOIL_INLINE Complex<Real> operator-(Complex<Real> a, Complex<Real> b) {
  return a -= b;
}

template <class Real>
TREFOIL_INLINE Complex<Real> operator-(Complex<Real> a) {
  return {-a.re, -a.im};
}

template <class Real>
TREFOIL_INLINE Complex<Real> operator*(Real a, Complex<Real> b) {
  return {a * b.re, a * b.im};
}

template <class Real>
TREFOIL_INLINE Complex<Real> operator*(Complex<Real> a, Complex<Real> b) {
  return {mad(a.re, b.re, -(a.im * b.im)), mad(a.re, b.im, a.im * b.re)};
}

// a b + c
template <class Real>
TREFOIL_INLINE Complex<Real> mad(Real a, Complex<Real> b, Complex<Real> c) {
  return {mad(a, b.re, c.re), mad(a, b.im, c.im)};
}

template <class Real>
TREFOIL_INLINE Complex<Real> mad(Complex<Real> a, Complex<Real> b, Complex<Real> c) {
  return {mad(a.re, b.re, mad(-a.im, b.im, c.re)), mad(a.re, b.im, mad(a.im, b.re, c.im))};
}

template <class Real>
TREFOIL_INLINE Complex<Real> conj(Complex<Real> a) {
  return {a.re, -a.im};
}

template <class Real>
TREFOIL_INLINE Complex<Real> times_i(Complex<Real> a) {
  return {-a.im, a.re};
}

template <class Real>
TREFOIL_INLINE Real abs2(Complex<Real> a) {
  return mad(a.re, a.re, a.im * a.im);
}

// Re(conj(a) b) + c
template <class Real>
TREFOIL_INLINE Real add_real_dot(Complex<Real> a, Complex<Real> b, Real c) {
  return mad(a.re, b.re, mad(a.im, b.im, c));
}

}  // namespace trefoil
