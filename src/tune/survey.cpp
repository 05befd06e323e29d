#include "tune/survey.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "gauge/update.h"

namespace trefoil::tune {
namespace {

// No multigrid solve costs less than this many iterations of CG, even in a batch.
constexpr double fewest_iterations_for_multigrid = 150;
constexpr double hopeless_factor = 2;  // CG that is so much slower is not timed on lighter masses
constexpr std::size_t batch_to_time = 3;
constexpr double usual_drift = 0.05;  // between two kicks of the lightest forces

// Times are the least seen, which leaves out the tuning of launches. 0 stands for none yet.
void keep_least(double& least, double value) { least = least > 0 ? std::min(least, value) : value; }

MonomialSpec at_survey_tolerance(MonomialSpec spec) {
  if (!spec.type->has_force()) return spec;
  spec.solver.relative = true;
  spec.solver.force_tolerance = spec.solver.action_tolerance = survey_tolerance;
  if (spec.polynomial) spec.solver.force_tolerance = polynomial_survey_tolerance;
  return spec;
}

// A term with its pseudofermion.
struct Drawn {
  Drawn(Workbench& bench, const MonomialSpec& spec) : term(bench.make(at_survey_tolerance(spec))) {
    term->heat_bath(bench.noise(), heat_bath);
  }

  std::unique_ptr<Term> term;
  SolverWork heat_bath;
};

class SolverRace {
 public:
  SolverRace(Survey& survey, const Candidates& candidates, Workbench& bench)
      : survey_(survey), candidates_(candidates), bench_(bench) {}

  // From the heaviest mass down.
  void run(const Family& family, bool insist) {
    bool cg_is_hopeless = false;
    for (int node = family.last_node - 1; node >= 0; --node) {
      const int candidate = family.narrowest(node);
      MonomialSpec spec = candidates_.monomials[candidate];
      Race& race = survey_.tallies[candidate].race;
      if (!cg_is_hopeless) {
        spec.solver.method = SolverMethod::cg;
        const Drawn drawn(bench_, spec);
        race.cg = least_of_two({&drawn, 1});
        if (iterations_ < fewest_iterations_for_multigrid && !(insist && node == 0)) continue;
      }
      spec.solver.method = SolverMethod::multigrid;
      if (lightest_.size() == batch_to_time) lightest_.erase(lightest_.begin());
      race.multigrid = least_of_two({&lightest_.emplace_back(bench_, spec), 1});
      cg_is_hopeless = race.cg == 0 || race.cg > hopeless_factor * race.multigrid;
      log::info("a force of {} takes {:.3g} s by multigrid, in {:.0f} iterations{}", describe(spec),
                race.multigrid, iterations_, race.cg > 0 ? fmt::format(", and {:.3g} s by CG", race.cg) : "");
    }
  }

  void time_what_is_shared() {
    if (lightest_.empty()) return;
    SharedCosts& shared = survey_.shared;
    double dearest = 0;
    double total = 0;
    double last = 0;
    for (const Drawn& drawn : lightest_) {
      last = seconds_for({&drawn, 1});
      dearest = std::max(dearest, last);
      total += last;
    }
    if (total > dearest)
      shared.batch_share = std::clamp((least_of_two(lightest_) - dearest) / (total - dearest), 0.0, 1.0);

    const std::span<const Drawn> one = std::span(lightest_).last(1);
    GaugeField start(bench_.links().lattice());
    start.copy_from(bench_.links());
    MomentumField momenta(start.lattice());
    bench_.noise().gaussian(momenta);
    double upkeep = INFINITY;
    for (int step = 0; step < 2; ++step) {
      drift(bench_.links(), momenta, usual_drift);
      const double with_upkeep = seconds_for(one);
      upkeep = std::min(upkeep, with_upkeep - seconds_for(one));
    }
    shared.multigrid_upkeep = std::max(upkeep, 0.0);
    bench_.links().copy_from(start);
    bench_.solver().begin();
    shared.multigrid_setup = std::max(seconds_for(one) - last, 0.0);
    log::info(
        "multigrid: set-up {:.3g} s, upkeep {:.3g} s; in a batch a further solve costs {:.2f} of itself",
        shared.multigrid_setup, shared.multigrid_upkeep, shared.batch_share);
  }

 private:
  // Of their forces, in one batch.
  double seconds_for(std::span<const Drawn> terms) {
    MomentumField result(bench_.links().lattice());
    Kick kick{result};
    SolverWork work;
    for (const Drawn& drawn : terms) drawn.term->add_force(kick, 1, work);
    const double seconds = bench_.seconds_of([&] { bench_.solver().solve(kick.batch); });
    iterations_ = static_cast<double>(work.iterations);
    return seconds;
  }

  double least_of_two(std::span<const Drawn> terms) {
    const double first = seconds_for(terms);
    return std::min(first, seconds_for(terms));
  }

  Survey& survey_;
  const Candidates& candidates_;
  Workbench& bench_;
  std::vector<Drawn> lightest_;  // by multigrid
  double iterations_ = 0;        // of the last batch
};

ForceFunction input_fermion_force(const Candidates& candidates, Workbench& bench) {
  return [&candidates, &bench](MomentumField& result, ForceUse /*use*/) {
    for (const Part& part : candidates.input.parts) {
      const MonomialSpec& spec = candidates.monomials[part.candidate];
      if (part.candidate == gauge_candidate || !spec.type->has_force()) continue;
      Drawn drawn(bench, spec);
      Kick kick{result};
      drawn.term->add_force(kick, 1, drawn.heat_bath);
      kick.finish(bench.solver(), bench.links());
    }
  };
}

}  // namespace

SolverSettings relative_settings(SolverSettings settings, std::int64_t volume) {
  if (settings.relative) return settings;
  settings.force_tolerance /= usual_source_norm(volume);
  settings.action_tolerance /= usual_source_norm(volume);
  settings.relative = true;
  return settings;
}

void race_solvers(Survey& survey, const Candidates& candidates, Workbench& bench, bool insist) {
  SolverRace race(survey, candidates, bench);
  for (const Family& family : candidates.families) {
    if (family.is_ladder) race.run(family, insist);
  }
  race.time_what_is_shared();
}

Surveyor::Surveyor(Survey& survey, const Candidates& candidates, Workbench& bench)
    : survey_(survey),
      candidates_(candidates),
      bench_(bench),
      stretch_(bench, bench.hmc().gauge, input_fermion_force(candidates, bench)) {
  GaugeField copy(bench.links().lattice());
  copy.copy_from(bench.links());
  const MomentumField momenta(copy.lattice());
  for (int repeat = 0; repeat < 3; ++repeat)
    keep_least(survey.shared.drift, bench.seconds_of([&] { drift(copy, momenta, usual_drift); }));
}

// By the solver that is quicker here, where nearly every force is on new links.
MonomialSpec Surveyor::spec_to_measure(int candidate) const {
  MonomialSpec spec = candidates_.monomials[candidate];
  const Race& race = survey_.tallies[candidates_.narrowest_like(candidate)].race;
  if (race.cg > 0) spec.solver.method = SolverMethod::cg;
  if (race.multigrid > 0 && (race.cg == 0 || race.multigrid + survey_.shared.multigrid_upkeep < race.cg))
    spec.solver.method = SolverMethod::multigrid;
  return spec;
}

void Surveyor::measure(int candidate) {
  const MonomialSpec spec = spec_to_measure(candidate);
  Tally& tally = survey_.tallies[candidate];
  if (!spec.type->has_force()) {
    tally.samples.emplace_back().cg.action = bench_.seconds_of([&] {
      Drawn drawn(bench_, spec);
      drawn.term->action(drawn.heat_bath);
    });
    return log::info("{}: {:.3g} s", describe(spec), tally.samples.back().cg.action);
  }

  const Drawn drawn(bench_, spec);
  double seconds_per_iteration = 0;
  double iterations = 0;
  ForceProfile p = stretch_.profile([&](MomentumField& result, ForceUse use) {
    Kick kick{result, use};
    SolverWork work;
    // The monomials of a kick share the clover term, and the pass over its leaves.
    const double before = bench_.seconds_of([&] {
      if (spec.quark.kappa == 0) return;
      for (const Precision precision : {Precision::full, SolveGoal(spec.solver, 0).precision})
        bench_.solver().schur(dirac_parameters(spec.quark)).prepare(precision);
    });
    const double own = bench_.seconds_of([&] {
      drawn.term->add_force(kick, 1, work);
      bench_.solver().solve(kick.batch);
    });
    const double after = bench_.seconds_of([&] { kick.fermions.finish(bench_.links()); });
    if (use != ForceUse::kick) return;
    // On the first field the clover term exists. The solve may be easier there, but multigrid needs no
    // upkeep.
    if (iterations > 0) keep_least(survey_.shared.fermion_kick, before + after);
    iterations = static_cast<double>(work.iterations);
    keep_least(seconds_per_iteration, own / std::max(iterations, 1.0));
  });
  p.error /= least_probe_slack(spec) * (spec.polynomial ? polynomial_survey_tolerance : survey_tolerance);
  const bool by_multigrid = takes_multigrid(spec, bench_.links().lattice().partition().global);
  if (by_multigrid) p.error *= candidates_.multigrid_slacks[candidate];
  const double force = seconds_per_iteration * iterations;
  const double heat_bath = seconds_per_iteration * static_cast<double>(drawn.heat_bath.iterations);
  // Multigrid solves twice for a force, and once for the final action.
  const double final_action = spec.polynomial ? heat_bath : by_multigrid ? force / 2 : force;
  (by_multigrid ? p.multigrid : p.cg) = {force, heat_bath + final_action};
  p.force_rest = iterations > 0 ? 0 : seconds_per_iteration;
  p.cg_iterations = by_multigrid ? 0 : iterations;
  tally.samples.push_back(p);

  const auto [m2, m4, m6] = p.power_moments;
  log::info(
      "{}: {:.3g} s, {:.0f} iterations{}; F^2 {:.3g}, m2 {:.3g}, frequencies {:.3g} and {:.3g}, stiffness "
      "{:.3g}, error {:.2g}",
      describe(spec), force + p.force_rest, iterations, by_multigrid ? " of multigrid" : "", p.force_squared,
      m2, std::sqrt(m4 / m2), std::sqrt(m6 / m4), p.stiffness, p.error);
}

}  // namespace trefoil::tune
