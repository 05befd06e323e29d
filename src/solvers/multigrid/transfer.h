// The prolongator P between two levels: orthonormal vectors on each chirality of each aggregate.
#pragma once

#include "solvers/multigrid/grid.h"
#include "solvers/multigrid/layout.h"

namespace trefoil::multigrid {

// P in 16 bits. A row is [pair of vectors][chunk of a vector's row], and a chunk is [vector][component].
using BasisRows = Rows<FixedPair>;
constexpr float basis_unit = 1 / fixed_point_range;

// A vector on the finer level. Without `even` it is zero there.
struct BothParities {
  VectorRows odd;
  VectorRows even{};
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

  // Makes `vector` the next column of P, after those before `column`, and overwrites it.
  void set_column(int column, const BothParities& vector);

  // coarse = P^+ fine
  void restrict_to(const VectorRows& coarse, const BothParities& fine) const {
    restrict_to(coarse, fine, vectors());
  }

  // fine = P coarse, on the sites that `fine` holds.
  void prolong(const VectorRows& fine, const VectorRows& coarse) const {
    prolong(fine, coarse, vectors(), false);
  }

  static std::size_t bytes(std::size_t finer_sites, int chunks, int vectors);

 private:
  void restrict_to(const VectorRows& coarse, const BothParities& fine, int columns) const;
  void prolong(const VectorRows& fine, const VectorRows& coarse, int columns, bool subtract) const;
  template <bool Norms>
  void sum_over_aggregates(const VectorRows& coarse, const BothParities& fine, int pairs) const;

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
  Buffer partial_sums_;
};

}  // namespace trefoil::multigrid
