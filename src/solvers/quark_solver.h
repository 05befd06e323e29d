// Solves with the Dirac operators of one gauge field, by the method that suits them.
#pragma once

#include <array>
#include <memory>

#include "solvers/system.h"

namespace trefoil {

class GaugeField;
namespace multigrid {
class Multigrid;
}

// What `method` means for these masses; a doublet always takes CG. `gpu` is the back end that the choice is
// for.
bool uses_multigrid(SolverMethod method, const DiracParameters& parameters, const Extents& lattice, bool gpu);

// Every solve goes through it. A failure is a NumericalError.
class QuarkSolver {
 public:
  // It follows `links` as they change. They must outlive it.
  QuarkSolver(const GaugeField& links, const std::array<double, 4>& theta, MultigridSettings multigrid = {});
  ~QuarkSolver();
  QuarkSolver(const QuarkSolver&) = delete;
  QuarkSolver& operator=(const QuarkSolver&) = delete;

  SchurOperator schur(const DiracParameters& parameters) const { return {*fields_, parameters}; }

  // Forgets what earlier solves have left behind, so that the following ones depend only on the present
  // links. Call it before each trajectory, and before each check or measurement.
  void begin();

  // All that is due on the present links: the forces of a kick, or the sources of a measurement. The systems
  // must not depend on each other, as they may be solved together and in any order that the batch itself
  // fixes.
  void solve(std::span<const System> batch);
  void solve(const System& system) { solve({&system, 1}); }

  // Q^-1 b, as a batch of one.
  Spinor solve(const SchurOperator& q, const Spinor& b, const SolveGoal& goal, SolverWork& work,
               const Spinor* guess = nullptr);

  // Made on first use. Collective.
  multigrid::Multigrid& multigrid();

 private:
  std::unique_ptr<DiracFields> fields_;
  MultigridSettings multigrid_settings_;
  std::unique_ptr<multigrid::Multigrid> multigrid_;
};

}  // namespace trefoil
