// A term of the action with a pseudofermion.
#pragma once

#include <memory>
#include <optional>

#include "dirac/fermion_force.h"
#include "hmc/parameters.h"
#include "solvers/quark_solver.h"

namespace trefoil {

// A force-gradient kick evaluates the force twice: `probe` only displaces the links, and `displaced` follows
// it.
enum class ForceUse { kick, probe, displaced };

class Monomial {
 public:
  // `solver` must outlive the monomial, which acts with its links.
  static std::unique_ptr<Monomial> make(const MonomialSpec& spec, QuarkSolver& solver);
  virtual ~Monomial() = default;

  const MonomialSpec& spec() const { return spec_; }
  int flavours() const { return spec_.quark.is_doublet ? 2 : 1; }
  bool has_force() const { return spec_.type != MonomialType::correction; }

  // Makes the pseudofermion from Gaussian noise. Returns the action, which needs no solve.
  double heat_bath(const Spinor& eta, SolverWork& work);

  // The actions and the force include the trace-log term, if the monomial carries it.
  double action(SolverWork& work);

  // Solving it adds weight * the force. Only for a monomial that has one.
  System force_system(FermionForce& force, double weight, SolverWork& work, ForceUse use = ForceUse::kick);
  void add_force(FermionForce& force, double weight, SolverWork& work) {
    solver_->solve(force_system(force, weight, work));
  }

  const Spinor& pseudofermion() const { return *phi_; }
  void set_pseudofermion(Spinor phi) { phi_ = std::move(phi); }
  void drop_pseudofermion() { phi_.reset(); }

  // What the solves of a rational monomial have seen since the heat bath.
  const std::optional<SpectralRange>& spectrum() const { return spectrum_; }

 protected:
  Monomial(MonomialSpec spec, QuarkSolver& solver);

  QuarkSolver& solver() const { return *solver_; }
  const SchurOperator& q() const { return q_; }
  bool shortcuts() const { return spec_.solver.shortcuts; }
  SolveGoal action_goal() const { return {spec_.solver, spec_.solver.action_tolerance}; }
  SolveGoal force_goal(ForceUse use) const;
  // The error that the final action may have; 0 without shortcuts.
  double action_error() const;
  void note_spectrum(const std::optional<SpectralRange>& range);

 private:
  virtual Spinor make_pseudofermion(const Spinor& eta, SolverWork& work) = 0;
  virtual double pseudofermion_action(SolverWork& work) = 0;
  virtual System pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) = 0;

  // The trace-log term is this factor times even_log_determinant.
  double trace_log_factor() const;
  double trace_log() const;

  MonomialSpec spec_;
  QuarkSolver* solver_;
  SchurOperator q_;
  std::optional<Spinor> phi_;
  std::optional<SpectralRange> spectrum_;
};

}  // namespace trefoil
