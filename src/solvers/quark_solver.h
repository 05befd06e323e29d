// Solves with the Dirac operators of one gauge field, by the method that suits them.
#pragma once

#include <array>
#include <memory>

#include "dirac/schur.h"
#include "solvers/solve.h"

namespace trefoil {

class GaugeField;

struct NormalSolution {
  Spinor x;  // (Q Q^+)^-1 b
  Spinor y;  // Q^+ x = Q^-1 b
};

struct FullSpinor {
  Spinor even;
  Spinor odd;
};

// All fields are in double precision, and all solves are for one flavour. A failure is a NumericalError.
class QuarkSolver {
 public:
  // It follows `links` as they change. They must outlive it.
  QuarkSolver(const GaugeField& links, const std::array<double, 4>& theta,
              const MultigridSettings& multigrid = {});
  ~QuarkSolver();
  QuarkSolver(const QuarkSolver&) = delete;
  QuarkSolver& operator=(const QuarkSolver&) = delete;

  SchurOperator schur(const DiracParameters& parameters) const { return {*fields_, parameters}; }

  // Forgets what earlier solves have left behind, so that the following ones depend only on the present links
  // and on `number`. Call it before each trajectory, and before each check or measurement.
  void begin(std::int64_t number);

  // `guess` is the solution on a nearby field.
  NormalSolution solve_normal(const SchurOperator& q, const Spinor& b, const SolveGoal& goal,
                              SolverWork& work, const NormalSolution* guess = nullptr);

  // Q^-1 b
  Spinor solve(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
               const Spinor* guess = nullptr);

  // |Q^-1 b|^2. It stops short of the goal where a bound shows that it is within `error` already.
  double solution_norm2(const SchurOperator& q, const Spinor& b, double error, const SolveGoal& goal,
                        SolverWork& work, const Spinor* guess = nullptr);

  // D^-1 b for the operator D = A - H on all sites.
  FullSpinor solve_full(const DiracParameters& parameters, const FullSpinor& b, const SolveGoal& goal,
                        SolverWork& work);

 private:
  std::unique_ptr<DiracFields> fields_;
};

}  // namespace trefoil
