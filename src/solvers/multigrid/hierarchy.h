// The levels of multigrid for one gauge field: their grids, the transfers between them, and their operators.
//
// The solver acts with the Schur complement S on the odd sites. But S^-1 is the odd-odd block of D^-1, so it
// is D that is coarsened, which keeps every level a nearest-neighbour operator. A near-null vector v of S is
// extended to one of D by A_e^-1 H v on the even sites.
#pragma once

#include <deque>
#include <span>

#include "solvers/multigrid/direct_solver.h"

namespace trefoil::multigrid {

// Q without its gamma_5 is the Schur complement S.
constexpr Weights schur_complement{.lower_sign = 1};

// The twist that stands for an operator's masses on the coarse levels. Rho sits on the odd sites, which hold
// half of a smooth vector's weight.
constexpr double coarse_twist(const DiracParameters& quark) { return quark.twist + quark.rho / 2; }

inline SchurOperator without_masses(const SchurOperator& q) {
  return {q.fields(), {.kappa = q.parameters().kappa, .csw = q.parameters().csw}};
}

// Two fine vectors in 16 bits, which the stencils take at once.
constexpr SpinorShape pair_shape{.precision = Precision::half, .sides = 2};

// Near-null vectors on the odd sites, as such pairs.
using FineVectors = std::vector<Spinor>;
// Near-null vectors on a coarse level, in batches of vector_group.
using CoarseVectors = std::vector<CoarseVector>;

// All members are collective. Level 0 is the first coarse one.
class Hierarchy {
 public:
  Hierarchy(const Lattice& lattice, const Layout& layout, std::optional<double> coarse_mu_factor);

  // Makes the first P from as many of the vectors as it takes, and coarsens `q` without its masses. Returns
  // P^+ of all the vectors.
  CoarseVectors build_first_level(const SchurOperator& q, FineVectors vectors);
  // Makes the other levels from vectors on the first.
  void build_deeper_levels(const CoarseVectors& vectors);
  // Frees what only a coarsening needs.
  void shrink() { transfers_.front().keep_odd_sites(); }

  // Prepares the coarsest level for cycles with these twists, which have one sign.
  void set_twists(std::span<const double> twists);
  // The twist of a member on an iterated level.
  double twist_on(int level, double twist) const;

  int levels() const { return static_cast<int>(operators_.size()); }
  const Transfer& transfer(int level) const { return transfers_[level]; }
  const CoarseOperator& coarse_operator(int level) const { return operators_[level]; }
  // Null if the coarsest level is iterated.
  const DirectSolver* direct_solver() const { return direct_ ? &*direct_ : nullptr; }

  // Once shrunk.
  static std::size_t bytes(const Partition& partition, const Layout& layout);

 private:
  std::optional<double> coarse_mu_factor_;  // none: it follows from the masses
  std::deque<Grid> grids_;                  // the fine one first
  std::deque<Transfer> transfers_;
  std::deque<CoarseOperator> operators_;
  std::optional<DirectSolver> direct_;
};

}  // namespace trefoil::multigrid
