#include "tune/planner.h"

#include <algorithm>
#include <cmath>

#include "tune/profiles.h"
#include "tune/rounding.h"

namespace trefoil::tune {
namespace {

constexpr double tightest_tolerance = 1e-12;
// A polynomial is reversible at any tolerance. Its degree grows so slowly that it does not pay to give its
// error more than this share of var(dH). The best share of a cheaper one is less in proportion.
constexpr double share_of_the_dearest_polynomial = 0.12;
constexpr double loosest_polynomial_tolerance = 1e-2;
// The solves of an action may move dH by this share of the bound on |ddH|.
constexpr double share_of_an_action = 0.03;
constexpr double loosest_action_tolerance = 1e-8;
constexpr double retreat_from_a_spike = 0.85;
constexpr double untried_strain = 1.1;  // over that of the trial whose steps are adjusted
// Where the lattice is too small to time multigrid, a solve by it is taken to cost this many iterations of
// CG.
constexpr double multigrid_in_iterations = 1000;

// The heat bath of the largest shift leaves several times the usual error in dH, and is quick anyway.
bool may_loosen_its_action(const MonomialSpec& m) {
  return m.solver.shortcuts && !(m.type == rational_type && m.poles[0] == 0);
}

// Puts `hmc` into the input, and reads the result as a user's file would be read.
Input named(Input input, HmcSpec hmc) {
  input.solver = relative_settings(input.solver, volume(input.lattice.size));
  for (const MonomialSpec& monomial : hmc.monomials) {
    for (Quark& quark : input.quarks) {
      if (quark.name == monomial.quark.name) quark = monomial.quark;
    }
  }
  input.hmc = std::move(hmc);
  return parse_input(to_yaml(input), "the tuned input");
}

}  // namespace

Input on_lattice(Input input, const Extents& size) {
  input.lattice.size = size;
  input.lattice.ranks.reset();
  input.hmc.multigrid.blocks.clear();
  input.run.start.tile = input.run.start.kind == StartKind::file;
  return parse_input(to_yaml(input), "--scale-to");
}

Planner::Planner(const Input& input, const Options& options, const Candidates& candidates, const State& state)
    : input_(input),
      options_(options),
      candidates_(candidates),
      state_(state),
      target_(options.scale_to.value_or(input.lattice.size)),
      growth_(static_cast<double>(volume(target_)) / static_cast<double>(volume(input.lattice.size))),
      profiles_(profiles_of(state.survey, candidates)),
      there_(model_there()),
      here_(with_tolerances(profiles_, state.survey.shared)) {}

// It also gives each candidate of a family the tolerances at which it has the allowed errors there.
Model Planner::model_there() {
  const bool guesses_multigrid = volume(input_.lattice.size) < fewest_sites_to_time_multigrid &&
                                 volume(target_) >= fewest_sites_to_time_multigrid;
  const double polynomial_variance =
      share_of_the_dearest_polynomial * variance_at_acceptance(options_.acceptance);
  const double action_tolerance =
      std::min(tidy(share_of_an_action * options_.largest_ddh /
                    (action_error_over_tolerance * 12 * static_cast<double>(volume(target_)))),
               loosest_action_tolerance);
  std::vector<ForceProfile> profiles = profiles_;
  for (MonomialSpec& m : candidates_.monomials)
    m.solver = relative_settings(m.solver, volume(input_.lattice.size));
  profiles[gauge_candidate] = scaled_up(profiles[gauge_candidate], growth_, 1);
  for (const Family& family : candidates_.families) {
    const double most_iterations = profiles_[family.narrowest(0)].cg_iterations;
    for (const auto& [nodes, candidate] : family.candidates) {
      MonomialSpec& m = candidates_.monomials[candidate];
      ForceProfile& p = profiles[candidate];
      const double lowering =
          family.is_ladder ? lowering_of_modes(m, state_.facts.lowest_eigenvalue.at(m.quark.name), growth_)
                           : 1;
      p = scaled_up(p, growth_, lowering);
      const double allowed = m.polynomial
                                 ? std::sqrt(polynomial_variance * p.cg_iterations / most_iterations /
                                             variance_per_squared_error(p, input_.hmc.integrator.length))
                                 : reversible_excess_of_cg * state_.force_error;
      const double loosest = m.polynomial ? loosest_polynomial_tolerance : loosest_tolerance;
      if (p.error > 0)
        m.solver.force_tolerance = std::clamp(tidy(allowed / p.error), tightest_tolerance, loosest);
      if (may_loosen_its_action(m))
        m.solver.action_tolerance = std::max(m.solver.action_tolerance, action_tolerance);
      if (guesses_multigrid && family.is_ladder && p.cg_iterations > multigrid_in_iterations) {
        const double saving = multigrid_in_iterations / p.cg_iterations;
        p.multigrid = {p.cg.force * saving, p.cg.action * saving};
      }
    }
  }
  SharedCosts shared = state_.survey.shared;
  for (double* seconds :
       {&shared.drift, &shared.fermion_kick, &shared.multigrid_setup, &shared.multigrid_upkeep})
    *seconds *= growth_;
  return with_tolerances(profiles, shared);
}

Model Planner::with_tolerances(std::vector<ForceProfile> profiles, const SharedCosts& shared) const {
  for (std::size_t i = 0; i < profiles.size(); ++i) {
    const MonomialSpec& m = candidates_.monomials[i];
    if (!m.type->has_force()) continue;  // it was timed at its own tolerance
    profiles[i].noise = variance_per_squared_error(profiles[i], input_.hmc.integrator.length) *
                        std::pow(profiles[i].error * m.solver.force_tolerance, 2);
    if (m.polynomial) profiles[i].probe_saving = polynomial_probe_saving(m.solver.force_tolerance);
    profiles[i].cg.force *= solve_cost_factor(m.solver.force_tolerance, m.polynomial.has_value());
    profiles[i].multigrid.force *= solve_cost_factor(candidates_.multigrid_tolerance(static_cast<int>(i)));
    for (SolveCost* cost : {&profiles[i].cg, &profiles[i].multigrid})
      cost->action *= solve_cost_factor(m.solver.action_tolerance);
  }
  return {profiles, shared, input_.hmc.integrator.length};
}

Plan Planner::as_run_here(Plan plan) const {
  for (Part& part : plan.parts) {
    const ForceProfile& p = profiles_[part.candidate];
    part.multigrid = p.multigrid.force > 0 && (part.multigrid || p.cg.force == 0);
  }
  return plan;
}

Scales Planner::scales(const Plan* plan) const {
  std::vector<Trial> trials = state_.trials;
  trials.push_back(state_.before);
  return calibration(
      trials, [this](const Plan& tried) { return here_.predict(as_run_here(tried), {}); }, plan);
}

Prediction Planner::here(const Plan& plan) const { return here_.predict(as_run_here(plan), scales(&plan)); }

Prediction Planner::there(const Plan& plan) const { return there_.predict(plan, scales(&plan)); }

Goal Planner::goal() const {
  Goal goal{variance_at_acceptance(options_.acceptance)};
  for (const Trial& trial : state_.trials) {
    if (trial.has_spike())
      goal.strain = std::min(goal.strain, retreat_from_a_spike * there_.predict(trial.plan, {}).strain);
  }
  return goal;
}

double Planner::merit(const Plan& plan) const { return score(there(plan), goal()); }

Plan Planner::search(Search kind) const {
  return find_plan(there_, candidates_, scales(nullptr), goal(), kind);
}

Plan Planner::conclusion() const {
  std::optional<Plan> best;
  for (const Trial& trial : state_.trials) {
    if (trial.dh.empty() || trial.has_spike()) continue;
    Goal bounded = goal();
    bounded.strain = std::min(bounded.strain, untried_strain * there(trial.plan).strain);
    const Plan plan =
        adjust_steps(trial.plan, [&](const Plan& other) { return score(there(other), bounded); });
    if (!best || merit(plan) < merit(*best)) best = plan;
  }
  return best ? *best : search(Search::final);
}

HmcSpec Planner::spec_here(const Plan& plan) const {
  return named(input_, realise(input_.hmc, candidates_, as_run_here(plan), input_.lattice.size)).hmc;
}

Input Planner::input_there(const Plan& plan) const {
  const Input result = named(input_, realise(input_.hmc, candidates_, plan, target_));
  return options_.scale_to ? on_lattice(result, target_) : result;
}

}  // namespace trefoil::tune
