// The values of several sites at once. A GPU thread has one lane; a CPU fills a vector register. Every lane
// rounds as a lone number would.
#pragma once

#include "lattice/complex.h"

namespace trefoil {

#ifdef __CUDACC__

constexpr int lane_count = 1;

template <class Real>
using Lanes = Real;

template <class Real>
TREFOIL_INLINE void set_lane(Real& all, int /*lane*/, const Real& one) {
  all = one;
}

template <class Real>
TREFOIL_INLINE Real get_lane(const Real& all, int /*lane*/) {
  return all;
}

#else

constexpr int lane_count = 4;

template <class Real>
struct Lanes {
  using Vector [[gnu::vector_size(lane_count * sizeof(Real))]] = Real;
  Vector v;

  Lanes() = default;
  TREFOIL_INLINE Lanes(Real all) : v{all, all, all, all} {}  // NOLINT(google-explicit-constructor)
  template <class Values>
  TREFOIL_INLINE static Lanes of(Values values) {
    Lanes lanes;
    lanes.v = values;
    return lanes;
  }

  friend TREFOIL_INLINE Lanes operator+(Lanes a, Lanes b) { return of(a.v + b.v); }
  friend TREFOIL_INLINE Lanes operator-(Lanes a, Lanes b) { return of(a.v - b.v); }
  friend TREFOIL_INLINE Lanes operator*(Lanes a, Lanes b) { return of(a.v * b.v); }
  friend TREFOIL_INLINE Lanes operator-(Lanes a) { return of(-a.v); }
  friend TREFOIL_INLINE Lanes reciprocal(Lanes a) { return of(1 / a.v); }

  friend TREFOIL_INLINE Lanes mad(Lanes a, Lanes b, Lanes c) {
#ifdef __FMA__
    if constexpr (std::is_same_v<Real, double>) {
      return of(__builtin_ia32_vfmaddpd256(a.v, b.v, c.v));
    } else {
      return of(__builtin_ia32_vfmaddps(a.v, b.v, c.v));
    }
#else
    for (int lane = 0; lane < lane_count; ++lane) c.v[lane] = mad(a.v[lane], b.v[lane], c.v[lane]);
    return c;
#endif
  }
};

template <class Real>
TREFOIL_INLINE void set_lane(Lanes<Real>& all, int lane, Real one) {
  all.v[lane] = one;
}

template <class Real>
TREFOIL_INLINE Real get_lane(const Lanes<Real>& all, int lane) {
  return all.v[lane];
}

template <class Real, std::size_t N>
TREFOIL_INLINE std::array<Complex<Real>, N> get_lane(const std::array<Complex<Lanes<Real>>, N>& all,
                                                     int lane) {
  std::array<Complex<Real>, N> one;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; ++i) one[i] = {all[i].re.v[lane], all[i].im.v[lane]};
  return one;
}

template <class Real, std::size_t N, class Values = std::array<Complex<Real>, N>>
TREFOIL_INLINE auto transposed(const std::array<Complex<Real>, N>& a, const Values& b, const Values& c,
                               const Values& d) {
  using Vector = typename Lanes<Real>::Vector;
  std::array<Complex<Lanes<Real>>, N> all;
  TREFOIL_UNROLL
  for (std::size_t i = 0; i < N; ++i) {
    const Vector first{a[i].re, a[i].im, c[i].re, c[i].im};
    const Vector second{b[i].re, b[i].im, d[i].re, d[i].im};
#if __has_builtin(__builtin_shufflevector)
    all[i].re.v = __builtin_shufflevector(first, second, 0, 4, 2, 6);
    all[i].im.v = __builtin_shufflevector(first, second, 1, 5, 3, 7);
#else  // GCC 11
    all[i].re.v = __builtin_shuffle(first, second, decltype(first < second){0, 4, 2, 6});
    all[i].im.v = __builtin_shuffle(first, second, decltype(first < second){1, 5, 3, 7});
#endif
  }
  return all;
}

#endif

using LaneSites = std::array<int, lane_count>;

// load(lane) gives an array of complex numbers.
template <class Load>
TREFOIL_INLINE TREFOIL_FLATTEN auto gather(const Load& load) {
#ifdef __CUDACC__
  return load(0);
#else
  return transposed(load(0), load(1), load(2), load(3));
#endif
}

}  // namespace trefoil
