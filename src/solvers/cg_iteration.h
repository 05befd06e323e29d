// The inner iterations of CG, in one precision, between two true residuals.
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
  CgIteration(const SchurOperator& q, double shift, Spinor& x, const SolveGoal& goal, double first_norm);
  CgIteration(const CgIteration&) = delete;
  CgIteration& operator=(const CgIteration&) = delete;

  // Goes on from this true residual, keeping the search direction, until the iterated residual is within
  // `bound` or has fallen so far that the true one is due again.
  void run(const Spinor& residual, double norm, double bound);

  int iterations() const { return seen_.iterations; }

 private:
  CgState* state() const { return state_.data<CgState>(); }
  void turn_of_ring();
  void iterate(double goal2, double drop, Factors factors, double residual2);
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
  int max_iterations_;
  Spinor* x_;
  double unit_;  // of the vectors here, which keeps them in the range of a float
  Spinor residual_;
  Spinor even_;
  Spinor half_way_;
  std::vector<Spinor> ring_;
  Sums sums_{2};
  Buffer state_{sizeof(CgState)};
  CgState seen_{};
  Repeated turn_{[this] { turn_of_ring(); }};
};

}  // namespace trefoil
