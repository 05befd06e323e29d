// Approximate solves on the coarse levels.
#pragma once

#include <memory>

#include "solvers/multigrid/coarse_operator.h"

namespace trefoil::multigrid {

// All members are collective.
class CoarseSolver {
 public:
  virtual ~CoarseSolver() = default;

  // Call after each coarsening of the operator.
  virtual void operator_changed() {}
  virtual void set_twist(double twist) = 0;

  // Both vectors are on all sites. `source` may be overwritten.
  virtual void solve(const VectorRows& solution, const VectorRows& source) = 0;
};

// The correction that the next level gives for a residual on the odd sites.
//
// The Schur complement's inverse is the odd-odd block of D^-1, so a coarsening of D itself serves.
class CoarseCorrection {
 public:
  // `transfer` must outlive it.
  CoarseCorrection(const Transfer& transfer, std::unique_ptr<CoarseSolver> solver);

  CoarseSolver& solver() const { return *solver_; }
  void operator()(const VectorRows& correction, const VectorRows& residual) const;

 private:
  const Transfer* transfer_;
  std::unique_ptr<CoarseSolver> solver_;
  CoarseVector source_;
  CoarseVector solution_;
};

// GCR on the Schur complement, preconditioned by the next level, if there is one, and then a smoother.
// `op` and `next` must outlive it.
std::unique_ptr<CoarseSolver> iterative_solver(CoarseOperator& op, const CoarseCorrection* next);

// The product with the inverse of the whole operator, which every rank holds.
std::unique_ptr<CoarseSolver> direct_solver(const CoarseOperator& op);

}  // namespace trefoil::multigrid
