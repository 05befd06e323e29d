// Solves with the Dirac operators of one gauge field, by the method that suits them.
#pragma once

#include <array>
#include <memory>

#include "dirac/schur.h"
#include "solvers/solve.h"

namespace trefoil {

class GaugeField;
namespace multigrid {
class Multigrid;
}

// What `method` means for one flavour with these masses. `gpu` is the back end that the choice is for.
bool uses_multigrid(SolverMethod method, const DiracParameters& parameters, const Extents& lattice, bool gpu);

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
  QuarkSolver(const GaugeField& links, const std::array<double, 4>& theta, MultigridSettings multigrid = {});
  ~QuarkSolver();
  QuarkSolver(const QuarkSolver&) = delete;
  QuarkSolver& operator=(const QuarkSolver&) = delete;

  SchurOperator schur(const DiracParameters& parameters) const { return {*fields_, parameters}; }

  // Forgets what earlier solves have left behind, so that the following ones depend only on the present links
  // and on `number`. Call it before each trajectory, and before each check or measurement.
  void begin(std::int64_t number);

  // `guess` is the solution on a nearby field. CG bounds the residual of the normal equation; multigrid
  // solves with Q and then Q^+, each to that relative residual or less, which bounds the error of x alike.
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

  // Made on first use. Collective.
  multigrid::Multigrid& multigrid();

 private:
  bool by_multigrid(const SchurOperator& q, const SolveGoal& goal) const;
  Spinor solve_by_cg(const SchurOperator& q, const Spinor& b, SolveGoal goal, SolverWork& work,
                     const Spinor* guess);

  std::unique_ptr<DiracFields> fields_;
  MultigridSettings multigrid_settings_;
  std::unique_ptr<multigrid::Multigrid> multigrid_;
  std::int64_t number_ = 0;
};

}  // namespace trefoil
