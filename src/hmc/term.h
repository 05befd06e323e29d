// A term of the action while a trajectory runs. Its TermType makes it.
#pragma once

#include <optional>
#include <vector>

#include "dirac/fermion_force.h"
#include "hmc/parameters.h"
#include "solvers/quark_solver.h"

namespace trefoil {

class RandomStream;

// A force-gradient kick evaluates the force twice: `probe` only displaces the links, and `displaced` follows
// it. The `closing` kick ends a trajectory, so the final action follows on the same links.
enum class ForceUse { kick, probe, displaced, closing };

// The probe's error reaches the momenta only through the displacement d = step^2 / 24, so it is multiplied by
// at most d omega^2, with omega^2 the largest eigenvalue of the term's Hessian. Its tolerance is looser by
// the inverse of that, within these bounds. The lower one holds at the usual limit of a stable step.
constexpr double probe_slack = 30;
// Multigrid's error is not reversible, and lies in the low modes, which are the stiff ones.
constexpr double multigrid_probe_slack = 10;
constexpr double largest_probe_slack = 1000;
// omega^2, from `tune`'s surveys of 24^3 x 48. A wide ratio is far stiffer than any group of poles.
constexpr double stiffest_determinant = 400;
constexpr double stiffest_rational = 40;
// Any polynomial keeps the step exact, so there only the acceptance limits it.
constexpr double polynomial_probe_slack = 200;

// With shortcuts, the error of an action is at most this times its tolerance and |phi|^2.
constexpr double action_error_over_tolerance = 0.01;

inline double least_probe_slack(const MonomialSpec& term) {
  if (term.polynomial) return polynomial_probe_slack;
  return term.solver.method == SolverMethod::multigrid ? multigrid_probe_slack : probe_slack;
}

// The forces that are added to `momenta` on one field of links.
struct Kick {
  MomentumField& momenta;
  ForceUse use = ForceUse::kick;
  FermionForce fermions{momenta};
  std::vector<System> batch{};

  void finish(QuarkSolver& solver, const GaugeField& links) {
    solver.solve(batch);
    fermions.finish(links);
  }
};

class Term {
 public:
  virtual ~Term() = default;

  // Draws the pseudofermion, if there is one, and returns the action.
  virtual double heat_bath(RandomStream& random, SolverWork& work) = 0;
  virtual double action(SolverWork& work) = 0;
  // Adds weight * the force: at once, or through a system of the kick's batch.
  virtual void add_force(Kick& kick, double weight, SolverWork& work) = 0;
  virtual void drop_pseudofermion() {}
  // What the solves of a rational monomial have seen since the heat bath.
  virtual std::optional<SpectralRange> spectrum() const { return std::nullopt; }
};

}  // namespace trefoil
