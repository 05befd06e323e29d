#pragma once

#include "hmc/monomial.h"

namespace trefoil {

// S = |Q^-1 W phi|^2, where W is 1 for a determinant, and the heavier operator for a ratio.
class Determinant : public Monomial {
 public:
  Determinant(const MonomialSpec& spec, QuarkSolver& solver);

 private:
  Spinor make_pseudofermion(const Spinor& eta, SolverWork& work) override;
  double pseudofermion_action(SolverWork& work) override;
  System pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) override;
  void offer_action(const NormalSolution& solution);
  void add_bilinears(FermionForce& force, double weight, const NormalSolution& solution) const;

  Spinor source() const { return heavier_ ? (*heavier_)(pseudofermion()) : pseudofermion().clone(); }
  // In a ratio the two operators are close, so each solution is close to `field`.
  const Spinor* guess(const Spinor& field) const { return heavier_ && shortcuts() ? &field : nullptr; }

  std::optional<SchurOperator> heavier_;
  std::optional<NormalSolution> probe_solution_;
};

}  // namespace trefoil
