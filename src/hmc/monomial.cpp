#include "hmc/monomial.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "random/stream.h"

namespace trefoil {

Monomial::Monomial(MonomialSpec spec, QuarkSolver& solver)
    : spec_(std::move(spec)),
      solver_(&solver),
      q_(solver.schur(dirac_parameters(spec_.quark, spec_.rho[0]))) {}

double Monomial::heat_bath(const Spinor& eta, SolverWork& work) {
  spectrum_.reset();
  phi_.reset();
  noted_action_.reset();
  naming_the_range([&] { phi_ = make_pseudofermion(eta, work); });
  return norm2(eta) + trace_log();
}

double Monomial::heat_bath(RandomStream& random, SolverWork& work) {
  Spinor eta(q_.fields().lattice(), flavours());
  random.gaussian(eta);
  return heat_bath(eta, work);
}

double Monomial::action(SolverWork& work) {
  if (const auto noted = std::exchange(noted_action_, std::nullopt)) return *noted + trace_log();
  double action = 0;
  naming_the_range([&] { action = pseudofermion_action(work); });
  return action + trace_log();
}

// A correction converges only while the spectrum is within the range, or close to it.
void Monomial::naming_the_range(const std::function<void()>& job) const {
  try {
    job();
  } catch (const NumericalError& failure) {
    const std::optional<RationalRange>& range = spec_.quark.rational;
    if (!range) throw;
    throw NumericalError(fmt::format(
        "{}. Check that action.quarks.{}.rational.range, [{:g}, {:g}], holds the spectrum{}", failure.what(),
        spec_.quark.name, range->lowest_allowed(), range->high,
        spectrum_ ? fmt::format(", which reaches [{:.4g}, {:.4g}]", spectrum_->low, spectrum_->high) : ""));
  }
}

void Monomial::add_force(Kick& kick, double weight, SolverWork& work) {
  System& system = kick.batch.emplace_back(pseudofermion_force(kick.fermions, weight, work, kick.use));
  system.monomial = spec_.name;
  if (trace_log_factor() == 0) return;
  system.afterwards = [this, &kick, weight] {
    kick.fermions.add_log_determinant(q_, weight * trace_log_factor());
  };
}

SolveGoal Monomial::force_goal(ForceUse use, double weight) const {
  SolveGoal goal(spec_.solver, spec_.solver.force_tolerance);
  if (use == ForceUse::probe && shortcuts()) {
    const double stiffness = spec_.quark.rational ? stiffest_rational : stiffest_determinant;
    const double least = least_probe_slack(spec_);
    goal.tolerance *= std::clamp(1 / std::abs(weight * stiffness), least,
                                 is_worth_shortening() ? largest_probe_slack : least);
  }
  goal.displaced = use == ForceUse::displaced;
  return goal;
}

// A residual r moves a plainly evaluated action by up to |r| |x|. This is under a hundredth of that.
double Monomial::action_error(const Spinor& field) const {
  if (!shortcuts()) return 0;
  const double norm = std::sqrt(norm2(field));
  return action_error_over_tolerance * action_goal().bound(norm) * norm;
}

// On a smaller lattice the heat baths, probes and final actions take no time worth saving.
bool Monomial::is_worth_shortening() const {
  constexpr std::int64_t fewest_sites = 4096;
  return shortcuts() && q_.fields().lattice().global_volume() >= fewest_sites;
}

void Monomial::note_spectrum(const std::optional<SpectralRange>& range) {
  if (range) spectrum_ = spectrum_ ? spectrum_->joined(*range) : *range;
}

double Monomial::trace_log_factor() const {
  if (!spec_.trace_log || spec_.quark.csw == 0) return 0;
  return spec_.quark.rational && !spec_.quark.is_doublet ? -0.5 : -1;
}

double Monomial::trace_log() const {
  return trace_log_factor() == 0 ? 0 : trace_log_factor() * even_log_determinant(q_);
}

}  // namespace trefoil
