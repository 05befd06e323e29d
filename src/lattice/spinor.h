// Quark fields on the sites of one parity.
#pragma once

#include <complex>
#include <span>

#include "lattice/lattice.h"
#include "lattice/storage.h"

namespace trefoil {

// Component 3 * spin + colour, in the chiral basis: gamma_5 is +1 on the first six.
template <class Real>
using SiteSpinor = std::array<Complex<Real>, 12>;

// A site of a view is numbered half_index + flavour * Spinor::flavour_stride(). Vector kernels can therefore
// run over Spinor::items() without knowing about flavours.
// In 16 bits each site has its own scale.
template <Precision P, int Count = 12>
struct SpinorView {
  using Real = RealOf<P>;
  using Values = std::array<Complex<Real>, Count>;
  using Storage = Tiles<Stored<P>, Count>;
  static constexpr bool scaled = P == Precision::half;
  static constexpr int site_bytes = Storage::site_bytes + (scaled ? 4 : 0);

  Storage tiles{};
  float* scales = nullptr;

  SpinorView() = default;
  SpinorView(std::byte* data, std::size_t sites)
      : tiles{reinterpret_cast<Chunk<Stored<P>>*>(data)},
        scales(reinterpret_cast<float*>(data + Storage::bytes(sites))) {}

  // The site's value is scale(site) * unscaled(site).
  TREFOIL_INLINE Values unscaled(int site) const { return unpack(tiles.load(site)); }
  TREFOIL_INLINE Real scale([[maybe_unused]] int site) const {
    if constexpr (scaled) {
      return scales[site];
    } else {
      return 1;
    }
  }

  TREFOIL_INLINE Values load(int site) const {
    Values values = unscaled(site);
    if constexpr (scaled) {
      const Real unit = scale(site);
      TREFOIL_UNROLL
      for (int i = 0; i < Count; ++i) values[i] = unit * values[i];
    }
    return values;
  }

  TREFOIL_INLINE void store(int site, const Values& values) const {
    float inverse_scale = 1;
    if constexpr (scaled) {
      float largest = 1e-18F;
      TREFOIL_UNROLL
      for (int i = 0; i < Count; ++i)
        largest = larger(largest, larger(std::fabs(values[i].re), std::fabs(values[i].im)));
      inverse_scale = reciprocal(largest);
      scales[site] = mad(largest, 1 / fixed_point_range, 0 * values[0].re);  // a NaN stays one
    }
    tiles.store(site, pack<P>(values, inverse_scale));
  }

 private:
  TREFOIL_INLINE static float larger(float a, float b) {
#ifdef __CUDA_ARCH__
    return fmaxf(a, b);
#else
    return b > a ? b : a;
#endif
  }
};

// Starts uninitialised. It does not know its parity.
class Spinor {
 public:
  explicit Spinor(const Lattice& lattice, int flavours = 1, Precision precision = Precision::full);

  // An uninitialised field of the same shape.
  Spinor like() const { return like(precision_); }
  Spinor like(Precision precision) const { return Spinor(*lattice_, flavours_, precision); }
  Spinor clone() const;

  const Lattice& lattice() const { return *lattice_; }
  int flavours() const { return flavours_; }
  Precision precision() const { return precision_; }
  int flavour_stride() const { return lattice_->half_volume(); }
  int items() const { return flavours_ * flavour_stride(); }

  template <Precision P = Precision::full>
  SpinorView<P> view() const {
    return {buffer_.data(), static_cast<std::size_t>(items())};
  }

  void clear() { buffer_.clear(); }

  // Double precision only: [flavour][half index][spin][colour].
  void upload(std::span<const std::complex<double>> values);
  void download(std::span<std::complex<double>> values) const;

  static std::size_t bytes(std::size_t items, Precision precision);

 private:
  const Lattice* lattice_;
  int flavours_;
  Precision precision_;
  Buffer buffer_;
};

}  // namespace trefoil
