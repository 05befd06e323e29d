// A term of the action with a pseudofermion.
#pragma once

#include <optional>

#include "hmc/term.h"
#include "hmc/term_type.h"

namespace trefoil {

class Monomial : public Term {
 public:
  const MonomialSpec& spec() const { return spec_; }
  int flavours() const { return spec_.quark.is_doublet ? 2 : 1; }

  // Makes the pseudofermion from Gaussian noise. Returns the action, which needs no solve.
  double heat_bath(const Spinor& eta, SolverWork& work);
  double heat_bath(RandomStream& random, SolverWork& work) override;

  // The actions and the force include the trace-log term, if the monomial carries it.
  double action(SolverWork& work) override;
  void add_force(Kick& kick, double weight, SolverWork& work) override;

  const Spinor& pseudofermion() const { return *phi_; }
  void set_pseudofermion(Spinor phi) { phi_ = std::move(phi); }
  void drop_pseudofermion() override { phi_.reset(); }
  std::optional<SpectralRange> spectrum() const override { return spectrum_; }

 protected:
  Monomial(MonomialSpec spec, QuarkSolver& solver);

  QuarkSolver& solver() const { return *solver_; }
  const SchurOperator& q() const { return q_; }
  bool shortcuts() const { return spec_.solver.shortcuts; }
  SolveGoal action_goal() const { return {spec_.solver, spec_.solver.action_tolerance}; }
  SolveGoal force_goal(ForceUse use, double weight) const;
  // The error that the action of a field may have; 0 without shortcuts.
  double action_error(const Spinor& field) const;
  double action_error() const { return action_error(pseudofermion()); }
  bool is_worth_shortening() const;
  // Whether this force should look for the final action in its solution, and hand it to `note_action`.
  bool wants_action(ForceUse use) const { return use == ForceUse::closing && is_worth_shortening(); }
  void note_action(double action) { noted_action_ = action; }
  void note_spectrum(const std::optional<SpectralRange>& range);

 private:
  virtual Spinor make_pseudofermion(const Spinor& eta, SolverWork& work) = 0;
  virtual double pseudofermion_action(SolverWork& work) = 0;
  virtual System pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) = 0;

  void naming_the_range(const std::function<void()>& job) const;
  // The trace-log term is this factor times even_log_determinant.
  double trace_log_factor() const;
  double trace_log() const;

  MonomialSpec spec_;
  QuarkSolver* solver_;
  SchurOperator q_;
  std::optional<Spinor> phi_;
  std::optional<double> noted_action_;
  std::optional<SpectralRange> spectrum_;
};

}  // namespace trefoil
