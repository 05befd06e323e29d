// The Galerkin operator of a coarse level, P^+ D P = X + i twist gamma_5 - H.
//
// X joins the unknowns of one site, and H hops to the eight neighbours. Since P keeps the chiralities apart,
// the twist stays what it is on the fine level (Alexandrou et al., arXiv:1610.02370). No matrix here holds a
// mass, so all serve every member of a batch, and a product with four vectors costs little more than with
// one.
//
// Memory on each site: eight matrices in 16 bits, and X and its inverse in single precision.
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

// Of the members of a batch.
using Twists = std::array<float, widest_batch>;

// Its vectors are batches on all sites. A member that takes a parity writes the sites of that parity.
class CoarseOperator {
 public:
  // `grid` must outlive it.
  CoarseOperator(const Grid& grid, int vectors);

  // Collective. Coarsens the level above, without its twist. `transfer` leads from there to here.
  void coarsen(const Transfer& transfer, const SchurOperator& fine);
  void coarsen(const Transfer& transfer, const CoarseOperator& finer);
  // Takes the bound of the links from `other`, for a caller that copies its matrices.
  void take_scale(const CoarseOperator& other) { kappa_ = other.kappa_; }

  const Grid& grid() const { return *grid_; }
  int vectors() const { return diagonal_.view().vectors; }
  CoarseLinks links() const;
  const Matrices& diagonal() const { return diagonal_.view(); }
  const Matrices& inverse() const { return inverse_.view(); }

  // Makes `inverse` that of X + i twist gamma_5.
  void invert_diagonal(double twist = 0);

  // Collective. out += H in
  void add_hop(Parity parity, const VectorRows& out, const VectorRows& in) const;
  // out = inverse * in
  void apply_inverse(Parity parity, const VectorRows& out, const VectorRows& in) const;
  // Collective. out = D in
  void apply(Parity parity, const VectorRows& out, const VectorRows& in, const Twists& twists) const;

  // Collective. Half a step of Gauss and Seidel for D z = r:
  //   z <- (1 - weight) z + weight X^-1 (r + H z - i twist gamma_5 z).
  // The twist is kept out of the inverse, at the price of acting on the old z. With a weight of 1, D z on
  // these sites then needs no product, and `image` gets it if it is given.
  struct Relaxation {
    VectorRows z;
    VectorRows r;
    VectorRows scratch;
    Twists twists;
  };
  void relax(Parity parity, const Relaxation& fields, double weight, const VectorRows& image = {}) const;

  static std::size_t bytes(std::size_t sites, int vectors);

 private:
  void finish_coarsening();
  void hop(Parity parity, const VectorRows& out, const VectorRows& in, const VectorRows& source, float factor,
           const Twists* twists) const;
  void multiply(Parity parity, const Matrices& matrices, const VectorRows& out, const VectorRows& in,
                double factor, double keep, const Relaxation* fields = nullptr,
                const VectorRows& image = {}) const;

  const Grid* grid_;
  Buffer links_;
  float kappa_ = 0;
  MatrixBatch diagonal_;
  MatrixBatch inverse_;
  mutable Buffer ghosts_;
};

}  // namespace trefoil::multigrid
