// A term of the action while a trajectory runs. Its TermType makes it.
#pragma once

#include <optional>
#include <vector>

#include "dirac/fermion_force.h"
#include "solvers/quark_solver.h"

namespace trefoil {

class RandomStream;

// A force-gradient kick evaluates the force twice: `probe` only displaces the links, and `displaced` follows
// it. The `closing` kick ends a trajectory, so the final action follows on the same links.
enum class ForceUse { kick, probe, displaced, closing };

// The probe's error reaches the momenta through a displacement of step^2 / 24 only, so its tolerance is
// looser by this factor.
constexpr double probe_slack = 30;
// Any polynomial keeps the step exact, so there only the acceptance limits it.
constexpr double polynomial_probe_slack = 100;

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
