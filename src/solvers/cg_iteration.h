// The inner iterations of CG for M = Q Q^+ + shift, in one precision, between two true residuals.
//
// Hestenes and Stiefel's recurrence is
//   alpha = |r|^2 / p^+ M p,   x += alpha p,   r' = r - alpha M p,   p' = r' + beta p,
// here with Polak and Ribiere's beta = r'^+ (r' - r) / |r|^2. Only x is kept in double precision, so rounding
// parts the iterated r from the true b - M x. The caller therefore replaces r whenever it has fallen by a set
// factor, and p is kept, so that the Krylov space is not lost. These are the reliable updates of Sleijpen and
// van der Vorst, as Clark et al. use them on GPUs (arXiv:0911.3191).
//
//   gap    The true residual less the iterated one. It is rounding noise times M, so it lies in the fast
//   modes.
//          A wide gap would spoil p, and a few iterations on the gap alone remove it first.
//   turn   One iteration for each slot of the ring of directions (cg_kernels.h). A GPU replays it as a graph,
//          and the host looks at the scalars only between turns.
//   unit   The vectors here are stored in multiples of it, which keeps any source in the range of a float.
//
// Smoothing ends on the least residual of the Krylov space instead. CG's residuals r_j are orthogonal, so the
// mean of its iterates with the weights goal^2 / |r_j|^2 meets the goal as soon as these add up to 1. That
// mean needs no further field: x takes only this share of step k,
//   1 - sum_{j <= k} goal^2 / |r_j|^2.
//
// Work space: cg_ring_size + 3 spinors in the inner precision, and two more while a gap is narrowed.
#pragma once

#include <vector>

#include "communication/ordering.h"
#include "communication/sums.h"
#include "solvers/cg_kernels.h"
#include "solvers/solve.h"

namespace trefoil {

class CgIteration {
 public:
  // Adds to `x`, which is in double precision. `first_norm` is that of the first residual.
  CgIteration(const SchurOperator& q, double shift, Spinor& x, const SolveGoal& goal, double first_norm,
              bool smooths);
  CgIteration(const CgIteration&) = delete;
  CgIteration& operator=(const CgIteration&) = delete;

  // Goes on from this true residual, keeping the search direction, until the iterated residual is within
  // `bound` or has fallen so far that the true one is due again.
  void run(const Spinor& residual, double norm, double bound);

  int iterations() const { return seen_.iterations; }

 private:
  CgState* state() const { return state_.data<CgState>(); }
  void turn_of_ring();
  void iterate(double goal2, double drop, Factors factors, double residual2, bool smooths);
  double narrow_gap(double gap2, double goal2);
  Terms<2> recombine(Spinor& out, const Spinor& first, const Spinor& second, Factors factors,
                     const SchurOperator* divisor = nullptr) const;
  void launch_recombine(Spinor& out, const Spinor& first, const Spinor& second, Factors factors,
                        const SchurOperator* divisor = nullptr, const CgState* from_state = nullptr,
                        std::int64_t* sums = nullptr) const;

  SchurOperator q_;
  SchurOperator adjoint_;
  double shift_;
  bool preconditioned_;
  bool smooths_;
  int max_iterations_;
  Spinor* x_;
  double unit_;
  Spinor residual_;
  Spinor spare_;  // the even sites within an iteration, and the gap between two runs
  Spinor half_way_;
  std::vector<Spinor> ring_;
  Sums sums_{2};
  Buffer state_{sizeof(CgState)};
  CgState seen_{};
  Repeated turn_{[this] { turn_of_ring(); }};
};

}  // namespace trefoil
