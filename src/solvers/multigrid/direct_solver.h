// The coarsest level, solved exactly by the inverse of its even-odd Schur complement.
//
// The low modes of Q grow in number with the volume (Banks and Casher), and end up dense on the coarsest
// level. No short iteration resolves them, and a larger twist there only hides them from the levels above. So
//   S = A_o - H A_e^-1 H,   A = X + i twist gamma_5
// is formed as a dense matrix and inverted, in 8 n^3 operations for n unknowns on the odd sites.
//
// Every rank gathers the whole operator and ends with the whole inverse, whose bits do not depend on the
// ranks. In a solve it gathers the source, and multiplies by the rows that its own sites need. Memory: 8 n^2
// bytes, and the whole coarsest operator.
#pragma once

#include <optional>

#include "solvers/multigrid/coarse_operator.h"

namespace trefoil::multigrid {

// All members are collective.
class DirectSolver {
 public:
  // `op` must outlive it.
  explicit DirectSolver(const CoarseOperator& op);
  DirectSolver(const DirectSolver&) = delete;
  DirectSolver& operator=(const DirectSolver&) = delete;

  // Call after each coarsening of the operator.
  void operator_changed();
  // The two signs of a twist share one inversion.
  void set_twist(double twist);

  // For a batch on all of this rank's sites. `source` may be overwritten. It may be part of a graph.
  void solve(const VectorRows& solution, const VectorRows& source) const;

  static std::size_t bytes(std::size_t global_sites, int vectors);

 private:
  // Puts the rows of `chunks` that all ranks hold into the order of the whole grid.
  void gather(FloatChunk* whole, const FloatChunk* own, int chunks, const Buffer& staging) const;

  const CoarseOperator* op_;
  Grid grid_;  // of all ranks' sites
  CoarseOperator whole_;
  MatrixBatch inverse_;
  std::optional<double> twist_;  // of `inverse_`
  Buffer gathered_sites_;        // for each site of the whole grid, its place in a gather
  Buffer own_sites_;             // for each of this rank's sites, its number on the whole grid
  Buffer needed_sites_;          // the odd sites of the whole grid that are ours, or next to ours
  Buffer staging_, source_, solution_, products_;
};

}  // namespace trefoil::multigrid
