// Quark fields on the sites of one parity.
#pragma once

#include "lattice/lattice.h"
#include "lattice/storage.h"

namespace trefoil {

// Component 3 * spin + colour, in the chiral basis: gamma_5 is +1 on the first six.
template <class Real>
using SiteSpinor = std::array<Complex<Real>, 12>;

// A site of a view is numbered half_index + layer * Spinor::flavour_stride(). Vector kernels can therefore
// run over Spinor::items() without knowing about flavours.
// In 16 bits each site has its own scale, and the lower chirality lies in the low halves of the words.
template <Precision P>
struct SpinorView {
  using Real = RealOf<P>;
  using Values = SiteSpinor<Real>;
  using Storage = ReadTiles<Stored<P>, 12>;
  static constexpr bool has_scales = P == Precision::half;
  static constexpr int site_bytes = Storage::site_bytes + (has_scales ? 4 : 0);

  Storage tiles{};
  const float* scales = nullptr;

  SpinorView() = default;
  SpinorView(const std::byte* data, std::size_t sites)
      : tiles{reinterpret_cast<const Chunk<Stored<P>>*>(data)},
        scales(reinterpret_cast<const float*>(data + Storage::bytes(sites))) {}

  // The site's value is scale(site) * unscaled(site), and the lower chirality also has a factor low_unit<P>.
  TREFOIL_INLINE Values unscaled(int site) const { return in_order(unpack(tiles.load(site))); }
  TREFOIL_INLINE Real scale([[maybe_unused]] int site) const {
    if constexpr (has_scales) {
      return scales[site];
    } else {
      return 1;
    }
  }

  TREFOIL_INLINE Values load(int site) const {
    return in_order(scaled<P>(scale(site), unpack(tiles.load(site))));
  }

  // `factor` times the components 2 pair and 2 pair + 1.
  TREFOIL_INLINE std::array<Complex<Real>, 2> load_pair(int site, int pair, Real factor) const {
    if constexpr (has_scales) {
      const bool upper = pair < 3;
      const auto words = tiles.template load<4>(site, upper ? pair : pair - 3);
      const auto real = [&](int i) { return upper ? unpack(words[i]).re : unpack(words[i]).im; };
      const Real unit = factor * scale(site);
      return {unit * Complex<Real>{real(0), real(1)}, unit * Complex<Real>{real(2), real(3)}};
    } else {
      return scaled<P>(factor, tiles.template load<2>(site, 2 * pair / Storage::per_chunk));
    }
  }

 protected:
  static constexpr int place(int component) {
    return has_scales ? component % 6 * 2 + component / 6 : component;
  }

  TREFOIL_INLINE static Values in_order(const Values& placed) {
    Values values;
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) values[i] = placed[place(i)];
    return values;
  }
};

template <Precision P>
struct SpinorWriter : SpinorView<P> {
  TREFOIL_INLINE void store(int site, const SiteSpinor<RealOf<P>>& values) const {
    float inverse_scale = 1;
    if constexpr (P == Precision::half) {
      float largest = 1e-18F;
      TREFOIL_UNROLL
      for (int i = 0; i < 12; ++i)
        largest = larger(largest, larger(std::fabs(values[i].re), std::fabs(values[i].im)));
      inverse_scale = reciprocal(largest);
      const_cast<float*>(this->scales)[site] =
          mad(largest, 1 / fixed_point_range, 0 * values[0].re);  // a NaN stays one
    }
    SiteSpinor<RealOf<P>> placed;
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) placed[this->place(i)] = values[i];
    writable(this->tiles).store(site, pack<P>(placed, inverse_scale));
  }
};

struct SpinorShape {
  Parity parity = Parity::odd;
  int flavours = 1;
  Precision precision = Precision::full;
  int sides = 1;  // right-hand sides: independent fields, stored one after the other as flavours are

  bool operator==(const SpinorShape&) const = default;
};

// Starts uninitialised. Whatever launches a kernel checks the shapes, and throws a std::logic_error.
class Spinor {
 public:
  Spinor(const Lattice& lattice, const SpinorShape& shape);
  explicit Spinor(const Lattice& lattice, int flavours = 1, Precision precision = Precision::full)
      : Spinor(lattice, {Parity::odd, flavours, precision}) {}

  // An uninitialised field of the same shape, or of one that differs in this.
  Spinor like() const { return {*lattice_, shape_}; }
  Spinor like(Precision precision) const { return {*lattice_, shape(precision)}; }
  Spinor like(Parity parity) const { return {*lattice_, shape(parity)}; }
  Spinor clone() const;

  const Lattice& lattice() const { return *lattice_; }
  const SpinorShape& shape() const { return shape_; }
  SpinorShape shape(Precision precision) const { return {parity(), flavours(), precision, shape_.sides}; }
  SpinorShape shape(Parity parity) const { return {parity, flavours(), precision(), shape_.sides}; }
  Parity parity() const { return shape_.parity; }
  int flavours() const { return shape_.flavours; }
  Precision precision() const { return shape_.precision; }
  // The spinors on each site: its flavours, for each side.
  int layers() const { return shape_.flavours * shape_.sides; }
  int flavour_stride() const { return lattice_->half_volume(); }
  int items() const { return layers() * flavour_stride(); }

  void require(const SpinorShape& expected) const;
  // Lends the memory to a field on the sites of `parity`. The values mean nothing afterwards.
  Spinor& reused_for(Parity parity) {
    shape_.parity = parity;
    return *this;
  }

  template <Precision P = Precision::full>
  SpinorView<P> view() const {
    require(shape(P));
    return {buffer_.data(), static_cast<std::size_t>(items())};
  }
  template <Precision P = Precision::full>
  SpinorWriter<P> write() {
    return {view<P>()};
  }

  void clear() { buffer_.clear(); }
  void copy_from(const Spinor& source);

  static std::size_t bytes(std::size_t items, Precision precision);

 private:
  const Lattice* lattice_;
  SpinorShape shape_;
  Buffer buffer_;
};

}  // namespace trefoil
