// Monomials with Zolotarev's R(y) = 1 / (A sqrt(y)) + error, for y = K^2 and K = Q tau_1 / sqrt(high).
// One flavour has no tau_1.
#pragma once

#include "hmc/monomial.h"
#include "hmc/zolotarev.h"

namespace trefoil {

class RationalBase : public Monomial {
 protected:
  RationalBase(const MonomialSpec& spec, QuarkSolver& solver);

  const RationalRange& range() const { return range_; }
  const Zolotarev& zolotarev() const { return zolotarev_; }

  // (Q Q^+ + high * roots_j^2)^-1 v, each to its bound on the residual.
  System pole_system(const std::vector<double>& roots, const std::vector<double>& bounds, const Spinor& v,
                     SolverWork& work, std::function<void(std::vector<Spinor>)> then);
  std::vector<Spinor> solve_poles(const std::vector<double>& roots, const std::vector<double>& bounds,
                                  const Spinor& v, SolverWork& work, bool may_smooth = true);

 private:
  RationalRange range_;
  Zolotarev zolotarev_;
};

// S = phi^+ R_J(K^2) phi for some of the poles.
class Rational : public RationalBase {
 public:
  Rational(const MonomialSpec& spec, QuarkSolver& solver);

 private:
  Spinor make_pseudofermion(const Spinor& eta, SolverWork& work) override;
  double pseudofermion_action(SolverWork& work) override;
  System pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) override;

  // The pole whose residual weighs most gets `bound`. The others get more, but all weighted residuals
  // together stay within twice its own.
  std::vector<double> bounds_by_weight(const std::vector<double>& weights, double bound) const;
  std::vector<double> force_bounds(double bound) const;
  // The residuals up to which the solutions x_j = (Q Q^+ + high mu_j^2)^-1 phi are good for the action.
  std::vector<double> action_bounds() const;
  double action_from(const std::vector<Spinor>& x) const;

  PartialFractions poles_;
};

// S = phi^+ (1 + Z)^(-1/2) phi with 1 + Z = A^2 K^2 R(K^2)^2. It has no force.
class Correction : public RationalBase {
 public:
  Correction(const MonomialSpec& spec, QuarkSolver& solver);

 private:
  Spinor make_pseudofermion(const Spinor& eta, SolverWork& work) override;
  double pseudofermion_action(SolverWork& work) override;
  System pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) override;

  // (1 + Z)^power - 1 as a function of Q Q^+.
  SmallFunction deviation(double power) const;
  // (1 + Z)^power v by the binomial series, with two multi-shift solves for each order.
  Spinor series(double power, const Spinor& v, SolverWork& work);

  PartialFractions poles_;
};

}  // namespace trefoil
