// The levels of multigrid for one gauge field, and the cycle through them.
#pragma once

#include <deque>
#include <span>

#include "solvers/multigrid/coarse_solver.h"

namespace trefoil::multigrid {

// Q without its gamma_5 is the Schur complement S.
constexpr Weights schur_complement{.lower_sign = 1};

// All members are collective. Fine fields are on the odd sites, in single precision.
class Hierarchy {
 public:
  Hierarchy(const Lattice& lattice, const Layout& layout, std::optional<double> coarse_mu_factor);

  // Aggregates the vectors, which is the same for every level, and coarsens `q` without its masses.
  void build(const SchurOperator& q, std::span<const Spinor> null_vectors);

  // For the cycles that follow. `q` differs from that of `build` in its twist and rho at most.
  void set_masses(const SchurOperator& q);

  // One cycle: z is about S^-1 r.
  void precondition(const SchurOperator& q, Spinor& z, Spinor& r) const;

  const Transfer& transfer(int level) const { return transfers_[level]; }
  CoarseOperator& coarse_operator(int level) { return operators_[level]; }

  static std::size_t bytes(const Partition& partition, const Layout& layout);

 private:
  std::optional<double> coarse_mu_factor_;  // none: it follows from the masses
  std::deque<Grid> grids_;                  // the fine one first
  std::deque<Transfer> transfers_;
  std::deque<CoarseOperator> operators_;
  std::deque<CoarseCorrection> corrections_;
};

}  // namespace trefoil::multigrid
