// The sites of one level on this rank, with their neighbours in tables.
#pragma once

#include <vector>

#include "lattice/lattice.h"
#include "solvers/multigrid/rows.h"

namespace trefoil::multigrid {

// A field with the copies of other ranks' rows that an exchange has brought.
template <class T>
struct GhostedRows {
  Rows<T> own;
  Rows<T> ghosts;

  // Not for rows in tiles.
  TREFOIL_INLINE const Chunk<T>* row(int site) const {
    const bool ghost = site >= ghosts.first;
    return (ghost ? ghosts.data : own.data) +
           static_cast<std::size_t>(site - (ghost ? ghosts.first : own.first)) * own.chunks;
  }
};

// Sites are numbered: the even ones, the odd ones, then the ghosts beyond each face. Within each, x runs
// fastest. Parity goes by global coordinates, so local extents may be odd, and a parity may have no site.
class Grid {
 public:
  // `partition` is that of this level. Halos go along the directions, and through the channel, of `lattice`.
  // Without one, the partition must be a whole lattice.
  Grid(const Lattice* lattice, const Partition& partition);

  const Partition& partition() const { return partition_; }
  int volume() const { return static_cast<int>(numbers_.size()); }
  int first(Parity parity) const { return parity == Parity::even ? 0 : even_count_; }
  int count(Parity parity) const { return parity == Parity::even ? even_count_ : volume() - even_count_; }

  // Of local coordinates.
  int site(const Extents& x) const { return numbers_[lexicographic(x, partition_.local())]; }

  // On the device: [site][face].
  const int* neighbours() const { return neighbours_.data<int>(); }

  int ghost_count() const { return face_starts_.back(); }

  static constexpr int all_directions = -1;

  // Collective. Fetches the rows beyond the faces of one direction, or of all, into `storage`.
  template <class T>
  GhostedRows<T> with_ghosts(const Rows<T>& own, Buffer& storage, int mu = all_directions) const {
    const VectorRows ghosts = exchange(own.template as<ComplexFloat>(), storage, mu);
    return {own, ghosts.as<T>()};
  }

 private:
  bool has_halo(int mu) const { return lattice_ != nullptr && lattice_->has_halo(mu); }
  void find_neighbours();
  VectorRows exchange(const VectorRows& own, Buffer& storage, int mu) const;

  const Lattice* lattice_;
  Partition partition_;
  std::vector<int> numbers_;  // by lexicographic position
  int even_count_ = 0;
  std::array<int, face_count + 1> face_starts_{};  // among the ghosts
  Buffer neighbours_;
  Buffer face_sites_;  // this rank's sites on each face, in the order of the ghosts
};

// A batch of vectors on all sites of a coarse level, in single precision. Starts uninitialised.
class CoarseVector {
 public:
  CoarseVector(const Grid& grid, int vectors, int width = 1)
      : buffer_(bytes(grid.volume(), vectors, width)),
        rows_{buffer_.data<FloatChunk>(), width * vectors, 0, grid.volume()},
        vectors_(vectors) {}

  const VectorRows& rows() const { return rows_; }
  Members members() const { return {rows_, vectors_}; }
  Members members(int first, int count) const { return {rows_, vectors_, first, count}; }

  void clear() { buffer_.clear(); }
  void copy_from(const CoarseVector& source) { buffer_.copy_from(source.buffer_); }

  static std::size_t bytes(std::size_t sites, int vectors, int width) {
    return sizeof(FloatChunk) * sites * vectors * width;
  }

 private:
  Buffer buffer_;
  VectorRows rows_;
  int vectors_;
};

// One parity of a coarse vector on all sites.
inline VectorRows part_of(const VectorRows& whole, const Grid& grid, Parity parity) {
  return {whole.data + static_cast<std::size_t>(grid.first(parity)) * whole.chunks, whole.chunks,
          grid.first(parity), grid.count(parity)};
}

}  // namespace trefoil::multigrid
