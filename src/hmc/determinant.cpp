#include "hmc/determinant.h"

#include "lattice/linear_algebra.h"

namespace trefoil {

Determinant::Determinant(const MonomialSpec& spec, QuarkSolver& solver) : Monomial(spec, solver) {
  if (spec.type == ratio_type) heavier_ = solver.schur(dirac_parameters(spec.denominator, spec.rho[1]));
}

Spinor Determinant::make_pseudofermion(const Spinor& eta, SolverWork& work) {
  return heavier_ ? solver().solve(*heavier_, q()(eta), action_goal(), work, guess(eta)) : q()(eta);
}

double Determinant::pseudofermion_action(SolverWork& work) {
  double action = 0;
  solver().solve({q(), action_goal(), &work,
                  InverseNorm{[&] { return source(); }, [&](double norm) { action = norm; }, action_error(),
                              guess(pseudofermion())}});
  return action;
}

System Determinant::pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) {
  const auto then = [this, &force, weight, use](NormalSolution solution) {
    probe_solution_.reset();
    add_bilinears(force, weight, solution);
    if (wants_action(use)) offer_action(solution);
    if (use == ForceUse::probe && shortcuts()) probe_solution_ = std::move(solution);
  };
  const bool reuse = use == ForceUse::displaced && probe_solution_;
  return {q(), force_goal(use, weight), &work,
          NormalInverse{[this] { return source(); }, then, reuse ? &*probe_solution_ : nullptr,
                        guess(pseudofermion())}};
}

// With r = b - Q y and d = Q^-1 r, the action is |y|^2 + 2 Re(x^+ r) to within |d| (|d| + 2 |y - Q^+ x|).
void Determinant::offer_action(const NormalSolution& solution) {
  const auto& [x, y] = solution;
  Spinor r = source();
  add(r, -1, q()(y));
  const double d = std::sqrt(norm2(r)) / least_singular_value(q().parameters());
  const double action = norm2(y) + 2 * dot(x, r).real();
  r = q().adjoint()(x);
  add(r, -1, y);
  if (d * (d + 2 * std::sqrt(norm2(r))) <= action_error()) note_action(action);
}

// F = -2 G_Q(X, Y) + 2 G_W(X, phi), with G the derivative of Re(X^+ Q Y). It does not depend on rho.
void Determinant::add_bilinears(FermionForce& force, double weight, const NormalSolution& solution) const {
  const auto without_rho = [](DiracParameters parameters) {
    parameters.rho = 0;
    return parameters;
  };
  if (heavier_ && without_rho(heavier_->parameters()) == without_rho(q().parameters())) {
    Spinor difference = solution.y.like();
    combine(difference, 1, solution.y, -1, pseudofermion());
    force.add_bilinear(q(), solution.x, difference, -2 * weight);
  } else {
    force.add_bilinear(q(), solution.x, solution.y, -2 * weight);
    if (heavier_) force.add_bilinear(*heavier_, solution.x, pseudofermion(), 2 * weight);
  }
}

}  // namespace trefoil
