// The prolongator P between two levels: orthonormal vectors on each chirality of each aggregate.
//
// The low modes of the Dirac operator are many, but within a small block they all lie close to the span of
// any two dozen of them. This is Luscher's local coherence (arXiv:0706.2298). So a few near-null vectors, cut
// into blocks (the aggregates), span nearly all low modes. They are also cut by chirality, so that P commutes
// with gamma_5, and the coarse operator keeps the form of the fine one (Babich et al., arXiv:1005.3043).
//
// Memory: 4 bytes for each vector and each component of the finer level.
#pragma once

#include "solvers/multigrid/grid.h"
#include "solvers/multigrid/layout.h"

namespace trefoil::multigrid {

// P in 16 bits. A row is [pair of vectors][chunk of a vector's row], and a chunk is [vector][component].
using BasisRows = Rows<FixedPair>;
constexpr float basis_unit = 1 / fixed_point_range;

// Vectors on the finer level. Without `even` they are zero there.
struct BothParities {
  Members odd;
  Members even{};
};

// The finer sites of each aggregate. An aggregate has the number of its coarse site.
struct Aggregates {
  const int* members;  // [aggregate][position in the block], x fastest
  int size;
  Site block;
};

class Transfer {
 public:
  // `chunks` is the length of a vector's row on the finer level. The grids must outlive it.
  Transfer(const Grid& finer, const Grid& coarser, const LevelShape& shape, int chunks);

  const Grid& finer() const { return *finer_; }
  const Grid& coarser() const { return *coarser_; }
  int vectors() const { return shape_.vectors; }
  Aggregates aggregates() const;
  BasisRows basis() const;

  // Makes room for a new P, whose columns are then set in order.
  void start_basis();
  // Makes the two vectors of `pair` the columns `first` and `first + 1` of P, and overwrites them.
  // `restricted`, if it has members, gains P^+ of the vectors as they were.
  void set_columns(int first, const BothParities& pair, const Members& restricted = {});
  // The cycle touches only the odd sites of the fine level. This frees the other half of its P.
  void keep_odd_sites();

  // coarse = P^+ fine. With both parities of the fine level, a batch has at most half the usual width.
  void restrict_to(const Members& coarse, const BothParities& fine) const {
    restrict_to(coarse, fine, all_pairs(), {});
  }

  // fine = P coarse, on the sites that `fine` holds.
  void prolong(const Members& fine, const Members& coarse) const {
    prolong(fine, coarse, all_pairs(), false);
  }

  static std::size_t basis_bytes(std::size_t finer_sites, int chunks, int vectors);
  // All the rest.
  static std::size_t table_bytes(std::size_t finer_sites, int chunks, const LevelShape& shape);

 private:
  // Of columns.
  struct Pairs {
    int first;
    int count;
  };

  Pairs all_pairs() const { return {0, vectors() / 2}; }
  BasisRows basis_from(int pair) const;
  void restrict_to(const Members& coarse, const BothParities& fine, Pairs pairs, const Members& total) const;
  void prolong(const Members& fine, const Members& coarse, Pairs pairs, bool subtract) const;
  template <int Width, bool Norms>
  void sum_over_aggregates(const Members& coarse, const BothParities& fine, Pairs pairs,
                           const Members& total) const;
  void store_column(int column, const BothParities& vector);

  const Grid* finer_;
  const Grid* coarser_;
  LevelShape shape_;
  int chunks_;
  int part_size_;  // the sites that one thread sums over
  int parts_;      // of one parity of an aggregate
  Buffer members_;
  Buffer parts_of_aggregates_;  // [aggregate][odd, even][part][site], filled up with -1
  Buffer aggregate_of_;
  Buffer basis_;
  int first_basis_site_ = 0;
  Buffer partial_sums_;
};

}  // namespace trefoil::multigrid
