// The near-null vectors from which every level is built, and their upkeep.
//
// They start as noise. A polynomial in Q^2 damps their rough parts, and inverse iteration with the cycle that
// they themselves give then brings out the lowest modes (Luscher, arXiv:0710.5417). When the links move, the
// vectors turn rough at once but lose their smooth parts slowly, so a short polynomial keeps them fit.
//
// A vector that P was made from is P times its restriction. So only the restrictions are kept, on the first
// coarse level, where they are also that level's own near-null vectors. It may have more than the fine level.
// Work space, while they change: all of them on the odd sites in 16 bits, and the whole P.
#pragma once

#include <functional>

#include "solvers/multigrid/hierarchy.h"

namespace trefoil::multigrid {

// All members are collective, take `q` without masses, and leave the hierarchy built for it.
class NullVectors {
 public:
  // `hierarchy` must outlive it.
  NullVectors(Hierarchy& hierarchy, int count) : hierarchy_(&hierarchy), count_(count) {}

  CoarseVectors& restricted() { return restricted_; }

  // Whether the last change has left them dependent, or not numbers.
  bool spoilt() const { return spoilt_; }

  // From noise, after so many steps of the polynomial.
  void start(const SchurOperator& q, int attempt, int relaxations);
  // From the present vectors, for links that have moved.
  void relax(const SchurOperator& q, int relaxations);
  // One step of inverse iteration.
  void improve(const SchurOperator& q);

  static std::size_t work_space(const Partition& partition, const Layout& layout);

 private:
  // Calls `change` for each batch of vectors on the odd sites, in single precision, and returns them.
  FineVectors prolonged(const Lattice& lattice, const std::function<void(std::span<Spinor>)>& change) const;
  void apply_polynomial(const SchurOperator& q, std::span<Spinor> pairs, int steps) const;
  void build(const SchurOperator& q, FineVectors vectors);

  Hierarchy* hierarchy_;
  int count_;
  CoarseVectors restricted_;
  double spectrum_end_ = 0;  // found on the noise
  bool spoilt_ = false;
};

// Noise that depends on the attempt and on the global site alone.
FineVectors noise_vectors(const Lattice& lattice, int count, int attempt);

}  // namespace trefoil::multigrid
