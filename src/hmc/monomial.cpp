#include "hmc/monomial.h"

#include <cmath>

#include "hmc/determinant.h"
#include "hmc/rational.h"
#include "lattice/linear_algebra.h"

namespace trefoil {

std::unique_ptr<Monomial> Monomial::make(const MonomialSpec& spec, QuarkSolver& solver) {
  if (spec.type == MonomialType::rational) return std::make_unique<Rational>(spec, solver);
  if (spec.type == MonomialType::correction) return std::make_unique<Correction>(spec, solver);
  return std::make_unique<Determinant>(spec, solver);
}

Monomial::Monomial(MonomialSpec spec, QuarkSolver& solver)
    : spec_(std::move(spec)),
      solver_(&solver),
      q_(solver.schur(dirac_parameters(spec_.quark, spec_.rho[0]))) {}

double Monomial::heat_bath(const Spinor& eta, SolverWork& work) {
  spectrum_.reset();
  phi_.reset();
  phi_ = make_pseudofermion(eta, work);
  return norm2(eta) + trace_log();
}

double Monomial::action(SolverWork& work) { return pseudofermion_action(work) + trace_log(); }

System Monomial::force_system(FermionForce& force, double weight, SolverWork& work, ForceUse use) {
  System system = pseudofermion_force(force, weight, work, use);
  system.monomial = spec_.name;
  if (trace_log_factor() != 0)
    system.afterwards = [this, &force, weight] {
      force.add_log_determinant(q_, weight * trace_log_factor());
    };
  return system;
}

// The probe's error reaches the momenta through a displacement of step^2 / 24 only.
SolveGoal Monomial::force_goal(ForceUse use) const {
  constexpr double probe_slack = 30;
  return {spec_.solver,
          spec_.solver.force_tolerance * (use == ForceUse::probe && shortcuts() ? probe_slack : 1)};
}

// A residual r moves a plainly evaluated action by up to |r| |x|. This is under a hundredth of that.
double Monomial::action_error() const {
  if (!shortcuts()) return 0;
  const double norm = std::sqrt(norm2(*phi_));
  constexpr double share = 0.01;
  return share * action_goal().bound(norm) * norm;
}

void Monomial::note_spectrum(const std::optional<SpectralRange>& range) {
  if (range) spectrum_ = spectrum_ ? spectrum_->joined(*range) : *range;
}

double Monomial::trace_log_factor() const {
  if (!spec_.trace_log || spec_.quark.csw == 0) return 0;
  return spec_.type == MonomialType::rational && !spec_.quark.is_doublet ? -0.5 : -1;
}

double Monomial::trace_log() const {
  return trace_log_factor() == 0 ? 0 : trace_log_factor() * even_log_determinant(q_);
}

}  // namespace trefoil
