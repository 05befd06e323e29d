// The Galerkin operator of a coarse level, P^+ D P = X + i twist gamma_5 - H.
#pragma once

#include "dirac/schur.h"
#include "solvers/multigrid/matrices.h"
#include "solvers/multigrid/transfer.h"

namespace trefoil::multigrid {

// The matrices of H in 16 bits: [face][site][four columns][row].
// No entry exceeds kappa, the norm of a fine hop between two chiralities.
struct CoarseLinks {
  Chunk<FixedPair>* data;
  int volume;
  int size;
  float bound;

  TREFOIL_INLINE float unit() const { return bound / fixed_point_range; }
  TREFOIL_INLINE int chunks() const { return size * size / 4; }
  TREFOIL_INLINE Chunk<FixedPair>* matrix(int face, int site) const {
    return data + static_cast<std::size_t>(face * volume + site) * chunks();
  }
  TREFOIL_INLINE FixedPair& operator()(int face, int site, int row, int column) const {
    return matrix(face, site)[column / 4 * size + row].values[column % 4];
  }
};

class CoarseOperator {
 public:
  // `transfer` leads to this level, and must outlive it.
  explicit CoarseOperator(const Transfer& transfer);

  // Collective. Coarsens the level above, without its twist.
  void coarsen(const SchurOperator& fine);
  void coarsen(const CoarseOperator& finer);

  const Grid& grid() const { return transfer_->coarser(); }
  int vectors() const { return transfer_->vectors(); }
  CoarseLinks links() const;
  const MatrixBatch& diagonal() const { return diagonal_; }

  // For the members below, with A = X + i twist gamma_5. Their vectors hold one parity.
  void set_twist(double twist);

  // Collective. out = source + factor H in
  void hop(const VectorRows& out, const VectorRows& in, double factor,
           const VectorRows* source = nullptr) const;
  // out += A in
  void add_diagonal(const VectorRows& out, const VectorRows& in) const;
  // out = factor A^-1 in + keep out
  void apply_inverse(const VectorRows& out, const VectorRows& in, double factor = 1, double keep = 0) const;

  static std::size_t bytes(std::size_t sites, int vectors);

 private:
  void finish_coarsening();

  const Transfer* transfer_;
  Buffer links_;
  float kappa_ = 0;
  MatrixBatch diagonal_;
  float twist_ = 0;
  TwistedInverse inverses_;
  Matrices inverse_{};
  mutable Buffer ghosts_;
};

}  // namespace trefoil::multigrid
