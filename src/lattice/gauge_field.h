// The links and their momenta.
#pragma once

#include <cstdint>
#include <span>

#include "lattice/colour.h"
#include "lattice/lattice.h"
#include "lattice/tiles.h"

namespace trefoil {

// Kernels over links take mu from the item in such a way that a warp shares it, and neighbouring warps share
// their sites. There are link_items(lattice) items; those in the padding have site >= volume.
struct LinkItem {
  int site;
  int mu;
};

TREFOIL_INLINE LinkItem link_item(int item) {
  return {item / (4 * tile_sites) * tile_sites + item % tile_sites, item / tile_sites % 4};
}

inline int link_items(const Lattice& lattice) {
  return 4 * static_cast<int>(padded_to_tiles(lattice.volume()));
}

struct LinkView {
  using Storage = ReadTiles<double, 72>;
  static constexpr int link_bytes = sizeof(Matrix);

  Geometry geometry;
  Storage tiles;

  // U_mu(s); `s` may lie up to deep_halo sites outside the block.
  TREFOIL_INLINE Matrix operator()(Site s, int mu) const {
    return bits_as<Matrix>(tiles.load<18>(geometry.extended_index(s), 9 * mu));
  }
};

struct LinkWriter : LinkView {
  TREFOIL_INLINE void store(Site s, int mu, const Matrix& u) const {
    writable(tiles).store(geometry.extended_index(s), bits_as<std::array<double, 18>>(u), 9 * mu);
  }
};

// Starts uninitialised.
class GaugeField {
 public:
  explicit GaugeField(const Lattice& lattice);

  const Lattice& lattice() const { return *lattice_; }

  // Differs between any two states of any fields, copies aside. Derived fields are keyed on it.
  std::uint64_t version() const { return version_; }

  // Collective: brings the halos up to date.
  LinkView read() const;
  // For a kernel that changes links. Its halos are not to be read.
  LinkWriter write();
  // The same for a kernel that stores every link projected(), so that readers may skip the middle row.
  LinkWriter write_projected();
  bool is_projected() const { return projected_version_ == version_; }

  void copy_from(const GaugeField& source);

  // This rank's block in the order of an ILDG file: [t][z][y][x][mu][row][column][re, im].
  void upload(std::span<const double> links);
  void download(std::span<double> links) const;

 private:
  LinkView view() const { return {lattice_->geometry(), {buffer_.data<Chunk<double>>()}}; }

  const Lattice* lattice_;
  Buffer buffer_;
  std::uint64_t version_ = 0;
  std::uint64_t projected_version_ = 0;
  mutable bool halos_current_ = false;
};

struct MomentumView {
  using Storage = ReadTiles<double, 32>;
  static constexpr int link_bytes = sizeof(Algebra);

  Storage tiles;

  // `site` is Geometry::index.
  TREFOIL_INLINE Algebra operator()(int site, int mu) const { return tiles.load<8>(site, 4 * mu); }
};

struct MomentumWriter : MomentumView {
  TREFOIL_INLINE void store(int site, int mu, const Algebra& p) const {
    writable(tiles).store(site, p, 4 * mu);
  }

  // p += factor * f
  TREFOIL_INLINE void add(int site, int mu, double factor, const Algebra& f) const {
    Algebra p = (*this)(site, mu);
    TREFOIL_UNROLL
    for (int a = 0; a < 8; ++a) p[a] = mad(factor, f[a], p[a]);
    store(site, mu, p);
  }
};

// An element of su(3) on each link: momenta, or a force. Starts at zero.
class MomentumField {
 public:
  explicit MomentumField(const Lattice& lattice);

  const Lattice& lattice() const { return *lattice_; }
  MomentumView view() const { return {{buffer_.data<Chunk<double>>()}}; }
  MomentumWriter write() { return {view()}; }  // NOLINT(readability-make-member-function-const)

  void clear() { buffer_.clear(); }
  void copy_from(const MomentumField& source) { buffer_.copy_from(source.buffer_); }

 private:
  const Lattice* lattice_;
  Buffer buffer_;
};

}  // namespace trefoil
