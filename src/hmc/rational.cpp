#include "hmc/rational.h"

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "lattice/linear_algebra.h"

namespace trefoil {

RationalBase::RationalBase(const MonomialSpec& spec, QuarkSolver& solver)
    : Monomial(spec, solver), range_(spec.quark.rational.value()), zolotarev_(range_) {}

System RationalBase::pole_system(const std::vector<double>& roots, const std::vector<double>& bounds,
                                 const Spinor& v, SolverWork& work,
                                 std::function<void(std::vector<Spinor>)> then) {
  std::vector<Pole> poles;
  for (std::size_t j = 0; j < roots.size(); ++j)
    poles.push_back({range_.high * roots[j] * roots[j], bounds[j]});
  const auto note_and_go_on = [this, then = std::move(then)](MultiShiftSolution solution) {
    note_spectrum(solution.spectrum);
    then(std::move(solution.x));
  };
  return {q(), action_goal(), &work, ShiftedInverses{&v, note_and_go_on, poles}};
}

std::vector<Spinor> RationalBase::solve_poles(const std::vector<double>& roots,
                                              const std::vector<double>& bounds, const Spinor& v,
                                              SolverWork& work, bool may_smooth) {
  std::vector<Spinor> solutions;
  System system =
      pole_system(roots, bounds, v, work, [&](std::vector<Spinor> x) { solutions = std::move(x); });
  system.goal.shortcuts = shortcuts() && may_smooth;  // the only shortcut of multi-shift CG
  solver().solve(system);
  return solutions;
}

Rational::Rational(const MonomialSpec& spec, QuarkSolver& solver)
    : RationalBase(spec, solver), poles_(zolotarev().poles(spec.poles[0], spec.poles[1])) {}

std::vector<double> Rational::bounds_by_weight(const std::vector<double>& weights, double bound) const {
  const double share =
      std::ranges::max(weights) * std::sqrt(std::min(1.0, 3.0 / static_cast<double>(weights.size())));
  std::vector<double> bounds;
  bounds.reserve(weights.size());
  for (const double weight : weights)
    bounds.push_back(shortcuts() ? bound * std::max(1.0, share / weight) : bound);
  return bounds;
}

// phi = eta + i sum_j q_j (K - i nu_j) (K^2 + nu_j^2)^-1 eta
Spinor Rational::make_pseudofermion(const Spinor& eta, SolverWork& work) {
  const double high = range().high;
  std::vector<double> weights;
  for (std::size_t j = 0; j < poles_.nu.size(); ++j) {
    weights.push_back(std::abs(poles_.q[j]) /
                      std::sqrt(range().lowest_allowed() / high + poles_.nu[j] * poles_.nu[j]));
  }
  const double bound = action_goal().bound(std::sqrt(norm2(eta)));
  // A residual's part along eta moves dH at first order, and smoothing would leave more of that part.
  const auto x = solve_poles(poles_.nu, bounds_by_weight(weights, bound), eta, work, /*may_smooth=*/false);
  Spinor phi = eta.clone();
  Spinor under_k = eta.like();
  under_k.clear();
  for (std::size_t j = 0; j < x.size(); ++j) {
    add(phi, high * poles_.q[j] * poles_.nu[j], x[j]);
    add(under_k, high * poles_.q[j], x[j]);
  }
  swap_flavours(under_k);
  add(phi, {0, 1 / std::sqrt(high)}, q()(under_k));
  return phi;
}

// With M = Q Q^+ + shift, 2 Re(phi^+ x) - x^+ M x falls short of phi^+ M^-1 phi by at most |r|^2 / (low +
// shift).
std::vector<double> Rational::action_bounds() const {
  const double bound = action_goal().bound(std::sqrt(norm2(pseudofermion())));
  const double error = action_error() / static_cast<double>(poles_.mu.size());
  std::vector<double> bounds;
  for (std::size_t j = 0; j < poles_.mu.size(); ++j) {
    const double gap = range().lowest_allowed() / range().high + poles_.mu[j] * poles_.mu[j];
    bounds.push_back(std::max(bound, std::sqrt(error * gap / poles_.r[j])));
  }
  return bounds;
}

double Rational::action_from(const std::vector<Spinor>& x) const {
  const Spinor& phi = pseudofermion();
  const double high = range().high;
  double action = norm2(phi);
  for (std::size_t j = 0; j < x.size(); ++j) {
    double form = dot(phi, x[j]).real();
    if (shortcuts())
      form = 2 * form - norm2(q().adjoint()(x[j])) - high * poles_.mu[j] * poles_.mu[j] * norm2(x[j]);
    action += high * poles_.r[j] * form;
  }
  return action;
}

double Rational::pseudofermion_action(SolverWork& work) {
  return action_from(solve_poles(poles_.mu, action_bounds(), pseudofermion(), work));
}

std::vector<double> Rational::force_bounds(double bound) const {
  if (spec().polynomial) {
    // A polynomial leaves as much of a high mode as of a low one, so a pole's error goes with its residue.
    // The larger shifts get tighter bounds, and still meet them long before the last pole does.
    std::vector<double> bounds = poles_.r;
    for (double& each : bounds) each = bound * poles_.r.back() / each;
    return bounds;
  }
  std::vector<double> weights;
  for (std::size_t j = 0; j < poles_.mu.size(); ++j)
    weights.push_back(poles_.r[j] / (range().lowest_allowed() / range().high + poles_.mu[j] * poles_.mu[j]));
  return bounds_by_weight(weights, bound);
}

// F = -2 high sum_j r_j G(x_j, Q^+ x_j), with G the derivative of Re(X^+ Q Y).
System Rational::pseudofermion_force(FermionForce& force, double weight, SolverWork& work, ForceUse use) {
  const Spinor& phi = pseudofermion();
  const auto bounds = force_bounds(force_goal(use, weight).bound(std::sqrt(norm2(phi))));
  const bool gives_action = wants_action(use) && !spec().polynomial &&
                            std::ranges::equal(bounds, action_bounds(), std::less_equal{});
  System system = pole_system(poles_.mu, bounds, phi, work,
                              [this, &force, weight, gives_action](const std::vector<Spinor>& x) {
                                if (gives_action) note_action(action_from(x));
                                for (std::size_t j = 0; j < x.size(); ++j)
                                  force.add_square(q(), x[j], -2 * range().high * poles_.r[j] * weight);
                              });
  if (const auto& ends = spec().polynomial)
    std::get<ShiftedInverses>(system.task).polynomial = {(*ends)[0], (*ends)[1]};
  return system;
}

Correction::Correction(const MonomialSpec& spec, QuarkSolver& solver)
    : RationalBase(spec, solver), poles_(zolotarev().all_poles()) {}

SmallFunction Correction::deviation(double power) const {
  const auto f = [this, power](double eigenvalue) {
    const long double y = eigenvalue / range().high;
    long double root = zolotarev().amplitude() * std::sqrt(y);
    for (std::size_t j = 0; j < poles_.mu.size(); ++j) {
      root *= (y + poles_.nu[j] * poles_.nu[j]) / (y + poles_.mu[j] * poles_.mu[j]);
    }
    return static_cast<double>(std::expm1(2 * power * std::log(root)));
  };
  return {f, 2 * std::abs(power) * zolotarev().delta()};
}

Spinor Correction::series(double power, const Spinor& v, SolverWork& work) {
  constexpr int most_orders = 30;
  const double high = range().high;
  const auto times_r = [&](Spinor field) {
    const std::vector<double> bounds(poles_.mu.size(), action_goal().bound(std::sqrt(norm2(field))));
    const auto x = solve_poles(poles_.mu, bounds, field, work);
    for (std::size_t j = 0; j < x.size(); ++j) add(field, high * poles_.r[j], x[j]);
    return field;
  };
  const double bound = action_goal().bound(std::sqrt(norm2(v)));
  Spinor total = v.clone();
  Spinor term = v.clone();
  for (int order = 1; order <= most_orders; ++order) {
    const double binomial = (power - order + 1) / order;
    const Spinor product = q()(q().adjoint()(times_r(times_r(term.clone()))));
    combine(term, binomial * std::pow(zolotarev().amplitude(), 2) / high, product, -binomial, term);
    add(total, 1, term);
    if (std::sqrt(norm2(term)) <= bound) return total;
  }
  throw NumericalError("the series of the correction has not converged");
}

Spinor Correction::make_pseudofermion(const Spinor& eta, SolverWork& work) {
  if (!shortcuts()) return series(0.25, eta, work);
  std::optional<Spinor> phi;
  const auto then = [&](FunctionResult<Spinor> result) {
    note_spectrum(result.spectrum);
    add(phi.emplace(std::move(result.value)), 1, eta);
  };
  // An error e of phi moves the action on any links by 2 Re(eta^+ e), and by at most 6 |f| |eta| |e| more.
  const SmallFunction f = deviation(0.25);
  const double error = is_worth_shortening() ? action_error(eta) / 2 : 0;
  const Leeway leeway{error / 2, error / (6 * f.size * std::sqrt(norm2(eta)))};
  solver().solve({q(), action_goal(), &work, FunctionTimes{&eta, then, f, leeway}});
  return std::move(phi.value());
}

double Correction::pseudofermion_action(SolverWork& work) {
  const Spinor& phi = pseudofermion();
  if (!shortcuts()) return dot(phi, series(-0.5, phi, work)).real();
  double action = norm2(phi);
  const auto then = [&](FunctionResult<double> form) {
    note_spectrum(form.spectrum);
    action += form.value;
  };
  solver().solve({q(), action_goal(), &work, QuadraticForm{&phi, then, deviation(-0.5), action_error()}});
  return action;
}

System Correction::pseudofermion_force(FermionForce& /*force*/, double /*weight*/, SolverWork& /*work*/,
                                       ForceUse /*use*/) {
  throw std::logic_error("a correction has no force");
}

}  // namespace trefoil
