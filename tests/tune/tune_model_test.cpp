#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "config/input.h"
#include "hmc/schedule.h"
#include "tune/acceptance.h"
#include "tune/profiles.h"
#include "tune/search.h"
#include "tune/springs.h"
#include "tune/trial.h"

namespace trefoil::tune {
namespace {

// Independent oscillators, whose power p omega^2 q swings at 2 omega, with a mean square of omega^2 each.
ForceProfile oscillators(double count, double omega, double seconds) {
  const double k = omega * omega;
  const double m2 = count * k * 4 * k / 1.5;  // the model scales up what is measured site by site
  return {.power_moments = {m2, m2 * 4 * k, m2 * 16 * k * k},
          .force_squared = count * k,
          .curvature = count * k * k,
          .curvature_squared = count * k * k * k,
          .hessian_squared = k * k,
          .stiffness = k,
          .cg = {seconds, 0}};
}

// An oscillator of the frequency omega. The inner level has the share 1 - outer_share of its force, and the
// outer one the rest.
double simulated_variance(const Integrator& integrator, double omega, double outer_share = 0) {
  // dH is a quadratic form in the start values; it follows from the images of both axes.
  double q[2] = {1 / omega, 0};
  double p[2] = {0, 1};
  const std::array springs{(1 - outer_share) * omega * omega, outer_share * omega * omega};
  const Schedule schedule(integrator);
  for (const Step& step : schedule.steps()) {
    for (int i = 0; i < 2; ++i) {
      if (step.kind == Step::Kind::drift) q[i] += step.size * p[i];
      for (std::size_t level = 0; level < step.sizes.size(); ++level)
        p[i] -= step.sizes[level] * springs[level] * q[i];
      if (step.kind == Step::Kind::gradient_kick)
        p[i] -= step.size * springs[step.level] * (1 - step.displacement * springs[step.level]) * q[i];
    }
  }
  const auto form = [&](int i, int j) {
    return omega * omega * q[i] * q[j] + p[i] * p[j] - (i == j ? 1 : 0);
  };
  return (std::pow(form(0, 0), 2) + std::pow(form(1, 1), 2) + 2 * std::pow(form(0, 1), 2)) / 2;
}

Input two_plus_two() {
  return parse_input(R"(
lattice: {size: [4, 4, 4, 4]}
action:
  gauge: {type: iwasaki, beta: 2.0}
  quarks:
    light: {kappa: 0.135, csw: 1.6, mu: 0.01}
    heavy: {kappa: 0.135, csw: 1.6, mu_sigma: 0.9, mu_delta: 0.4, rational: {degree: 4, range: [0.02, 4]}}
  monomials:
    - {type: det, quark: light, rho: 0.1, level: 1}
    - {type: ratio, quark: light, rho: [0, 0.1], level: 1}
    - {type: rational, quark: heavy, poles: [0, 3], level: 1}
    - {type: correction, quark: heavy}
integrator:
  levels: [{scheme: 2mn, steps: 2}, {scheme: 2mn, steps: 8}]
)");
}

// Lighter monomials are dearer, and wider ones have larger forces.
std::vector<ForceProfile> made_up_profiles(const Candidates& candidates) {
  std::vector<ForceProfile> profiles{oscillators(1e5, 5, 0)};
  profiles[0].force_rest = 1;
  for (std::size_t i = 1; i < candidates.monomials.size(); ++i) {
    const MonomialSpec& m = candidates.monomials[i];
    const bool is_pole = m.type == rational_type;
    const double light = is_pole ? std::pow(0.5, m.poles[1]) : 0.003 + m.rho[0];
    const double heavy = is_pole ? std::pow(0.5, m.poles[0] - 1) : m.type == det_type ? 2 : m.rho[1];
    const bool has_force = m.type != correction_type;
    profiles.push_back(has_force ? oscillators(1e4 * std::pow(heavy - light / 2, 2), 2, 3 / light)
                                 : ForceProfile{});
  }
  return profiles;
}

constexpr RationalRange made_up_range{8, 1e-3, 4.5};

Candidates made_up_candidates() {
  const Input input = two_plus_two();
  return list_candidates(input.hmc, {{{"light", 1e-5}}, {{"heavy", made_up_range}}}, input.lattice.size);
}

TEST(StepShape, KnowsTheTextbookValues) {
  const StepShape leapfrog(Scheme::leapfrog, 0);
  EXPECT_NEAR(leapfrog.gamma(), 1.0 / 24, 1e-15);
  EXPECT_NEAR(leapfrog.stability_limit(), 2, 0.011);
  EXPECT_NEAR(StepShape(Scheme::two_mn, 1.0 / 6).gamma(), 1.0 / 72, 1e-15);
  EXPECT_NEAR(StepShape(Scheme::two_mn, 1.0 / 6).stability_limit(), std::sqrt(6), 0.011);
  for (const Scheme scheme : {Scheme::two_mn_fg, Scheme::omf4, Scheme::abadaba}) {
    const StepShape shape(scheme, 1.0 / 6);
    EXPECT_NEAR(shape.gamma(), 0, 1e-14);
    EXPECT_NEAR(std::abs(shape.quadrature_error(0.2) / shape.quadrature_error(0.1)), 16, 0.1);
  }
}

TEST(TuneModel, CountsForcesAsTheScheduleDoes) {
  for (const IntegratorLevel outer : {IntegratorLevel{Scheme::omf4, 4}, {Scheme::tapered_fg, 7}}) {
    const Integrator integrator{1, {{Scheme::two_mn_fg, 3, 1.0 / 6}, {Scheme::leapfrog, 2, 0}, outer}};
    for (int level = 0; level < 3; ++level) {
      ForceProfile profile;
      profile.force_rest = 1;
      EXPECT_EQ(Model({profile}, {}, 1).predict({{{0, level}}, integrator}, {}).seconds,
                Schedule(integrator).force_evaluations()[level]);
    }
  }
}

// The model's spectrum has a width, so the oscillators get one too.
TEST(TuneModel, PredictsTheEnergyErrorOfOscillators) {
  const Model model({oscillators(1, 10, 0)}, {}, 1);
  for (const IntegratorLevel level :
       {IntegratorLevel{Scheme::leapfrog, 60, 0}, {Scheme::two_mn, 60, 0.24}, {Scheme::two_mn, 60, 0.1}}) {
    const Integrator integrator{1, {level}};
    double simulated = 0;
    for (int i = -15; i <= 15; ++i) simulated += simulated_variance(integrator, 10 + 0.1 * i) / 31;
    EXPECT_NEAR(model.predict({{{0, 0}}, integrator}, {}).variance / simulated, 1, 0.3) << level.lambda;
  }
}

TEST(TuneModel, TaperingLeavesAWeakForceOnlyTheErrorInItsSquare) {
  ForceProfile weak = oscillators(1, 6, 0);
  weak.curvature = 0;
  weak.curvature_squared = weak.force_squared * 10 * 10;
  const Model model({weak}, {}, 1);
  const auto variance = [&](const IntegratorLevel& level) {
    return model.predict({{{0, 0}}, {1, {level}}}, {}).variance;
  };
  EXPECT_LT(variance({Scheme::tapered, 12}), variance({Scheme::leapfrog, 12}) / 10);
  EXPECT_LT(variance({Scheme::tapered_fg, 12}), variance({Scheme::tapered, 12}) / 10);
}

// So narrow a spectrum is one oscillator, of the frequency 5.
TEST(Springs, GiveTheEnergyErrorOfAnOscillator) {
  constexpr PowerSpectrum narrow{2e8 + 1, 5e-8};
  constexpr double k = 11;
  constexpr double squared_frequency = 5 * 5 + k;
  for (const IntegratorLevel outer : {IntegratorLevel{Scheme::tapered, 9}, {Scheme::tapered_fg, 8}}) {
    const double simulated = simulated_variance({1.2, {{Scheme::omf4, 20}, outer}},
                                                std::sqrt(squared_frequency), k / squared_frequency);
    const double force_squared = k * k / squared_frequency;
    EXPECT_NEAR(force_squared * variance_of_springs(Schedule({1.2, {outer}}), narrow, k) / simulated, 1,
                0.01);
  }
}

// The profile is that of a det with rho = 0.55 on 4^4.
TEST(TuneModel, TheErrorOfATaperedLevelFallsSteeplyUntilItsOrderShows) {
  const Model model({{.power_moments = {4.2e5, 3.6e7, 1.1e10},
                      .force_squared = 6.6e3,
                      .curvature_squared = 6.6e3 * 10.5 * 10.5,
                      .stiffness = 13.9}},
                    {}, 1);
  const auto power_of_step = [&](int steps) {
    const IntegratorLevel few{Scheme::tapered_fg, steps};
    const IntegratorLevel more{Scheme::tapered_fg, steps + 1};
    return std::log(model.predict({{{0, 0}}, {1, {few}}}, {}).variance /
                    model.predict({{{0, 0}}, {1, {more}}}, {}).variance) /
           std::log(full_steps(more) / full_steps(few));
  };
  EXPECT_GT(power_of_step(10), 16);
  EXPECT_NEAR(power_of_step(27), 8, 2);
  EXPECT_NEAR(power_of_step(100), 8, 1e-9);
}

TEST(Acceptance, FollowsFromTheDistributionOfDh) {
  const double variance = variance_at_acceptance(0.85);
  std::mt19937 engine(1);
  std::normal_distribution<double> normal(variance / 2, std::sqrt(variance));
  double mean = 0;
  for (int i = 0; i < 4000; ++i) mean += chance_of(normal(engine)) / 4000;
  EXPECT_NEAR(mean, 0.85, 0.005);
}

TEST(Acceptance, TakesEachLongStretchOfATrajectory) {
  EXPECT_DOUBLE_EQ(chance_along({{0, 0}, {1, 0.3}}, 0.1), chance_of(0.4));
  EXPECT_DOUBLE_EQ(chance_along({{0, 0}, {1.0 / 3, 0.5}, {2.0 / 3, -0.2}, {1, 0.1}}, 0),
                   (chance_of(0.2) + chance_of(0.1) + chance_of(0.4)) / 3);
}

TEST(Calibration, TrustsThePlansOwnTrialsMost) {
  const auto plan_with = [](Scheme scheme, int steps) { return Plan{{{0, 0}}, {1, {{scheme, steps}}}}; };
  const Plan tried = plan_with(Scheme::two_mn, 8);
  const Plan near = plan_with(Scheme::two_mn, 9);
  const auto model = [](const Plan&) { return Prediction{10, 0.1}; };
  std::vector<Trial> trials{{tried,
                             model(tried),
                             std::vector(40, 0.5),
                             std::vector(40, acceptance_at_variance(0.4)),
                             {90, 20, 21}}};
  const Scales own = calibration(trials, model, &tried);
  EXPECT_NEAR(own.variance, 4, 0.2);
  EXPECT_NEAR(own.seconds, 2.1, 1e-9);
  EXPECT_LT(calibration(trials, model, &near).variance, own.variance);
  EXPECT_LT(calibration(trials, model, nullptr).variance, calibration(trials, model, &near).variance);
  EXPECT_GT(calibration(trials, model, nullptr).variance, 2);
  trials[0].dh[0] = 1000;
  EXPECT_EQ(calibration(trials, model, nullptr).variance, calibration({}, model, nullptr).variance);
}

TEST(TuneModel, CountsMultigridsSetUpUpkeepAndBatches) {
  const Model model({{}, {.cg = {9, 0}, .multigrid = {2, 0}}, {.cg = {5, 0}, .multigrid = {1, 0}}},
                    {.multigrid_setup = 100, .multigrid_upkeep = 10, .batch_share = 0.5}, 1);
  const auto seconds = [&](bool first, bool second) {
    return model.predict({{{1, 0, first}, {2, 0, second}}, {1, {{Scheme::two_mn, 3}}}}, {}).seconds;
  };
  EXPECT_EQ(seconds(false, false), 7 * (9 + 5));
  EXPECT_EQ(seconds(true, false), 100 + 7 * (10 + 2 + 5));
  EXPECT_EQ(seconds(true, true), 100 + 7 * (10 + 2 + 0.5));
}

TEST(Search, TakesMultigridWhereItPaysForItsUpkeep) {
  const Candidates candidates = made_up_candidates();
  std::vector<ForceProfile> profiles = made_up_profiles(candidates);
  for (const auto& [nodes, candidate] : candidates.families[0].candidates)
    profiles[candidate].multigrid = {60, 0};
  for (const double upkeep : {20.0, 1e5}) {
    const Model model(profiles, {.drift = 0.5, .fermion_kick = 2, .multigrid_upkeep = upkeep}, 1);
    const Plan plan = find_plan(model, candidates, {}, {variance_at_acceptance(0.85)}, Search::scout);
    for (const MonomialSpec& m : realise(two_plus_two().hmc, candidates, plan, {4, 4, 4, 4}).monomials) {
      if (m.quark.name == "light" && m.rho[0] == 0) {
        EXPECT_EQ(m.solver.method == SolverMethod::multigrid, upkeep < 100);
      } else if (m.quark.name == "heavy" || m.rho[0] > 0.1) {
        EXPECT_NE(m.solver.method, SolverMethod::multigrid) << describe(m);
      }
    }
  }
}

TEST(Candidates, MultigridGetsALooserToleranceThanCg) {
  const Candidates candidates = made_up_candidates();
  const auto tolerance = [&](bool multigrid) {
    const Plan plan{{{candidates.families[0].narrowest(0), 0, multigrid}}, {1, {{}}}};
    return realise(two_plus_two().hmc, candidates, plan, {4, 4, 4, 4}).monomials[0].solver.force_tolerance;
  };
  // 0.75 over the least singular value, less what CG may err by and what stale vectors add.
  EXPECT_NEAR(tolerance(true) / tolerance(false), 0.75 / std::sqrt(1e-5) / 8 / 2.85, 0.8);
}

// On 24^3 x 48, whose lowest eigenvalue is that of these candidates, the error of a ratio from rho = 0.014 is
// 5e4 times the tolerance by CG, and 1.1e3 times by multigrid. A larger slack would break the bound on |ddH|.
TEST(Candidates, MultigridsSlackIsTheMeasuredOne) {
  const Candidates candidates = made_up_candidates();
  const int candidate = candidates.families[0].narrowest(3);
  ASSERT_EQ(candidates.monomials[candidate].rho[0], 0.014);
  EXPECT_NEAR(candidates.multigrid_slacks[candidate], 5e4 / 1.1e3, 5);
}

TEST(Search, EndsOnCandidatesThatAreMeasured) {
  const Candidates candidates = made_up_candidates();
  const std::vector<ForceProfile> truth = made_up_profiles(candidates);
  Survey survey;
  for (int i = 0; i < std::ssize(truth); ++i) {
    survey.tallies.emplace_back();
    if (candidates.narrowest_like(i) == i) survey.tallies.back().samples = {truth[i]};
  }
  const Model model(profiles_of(survey, candidates), {0.5, 2}, 1);
  const auto estimates = [&](Search kind) {
    return std::ranges::count_if(find_plan(model, candidates, {}, {0.15}, kind).parts, [&](const Part& part) {
      return survey.tallies[part.candidate].samples.empty();
    });
  };
  EXPECT_GT(estimates(Search::scout), 0);
  EXPECT_EQ(estimates(Search::final), 0);
}

TEST(Scaling, AllowsForTheLowerModesOfALargerLattice) {
  MonomialSpec lightest{.quark = {.name = "light", .kappa = 0.125, .mu = 0.004, .rational = {}}};
  EXPECT_NEAR(lowering_of_modes(lightest, 8e-6, 1), 1, 1e-12);
  EXPECT_NEAR(lowering_of_modes(lightest, 8e-6, 1000), 2, 1e-4) << "down to (2 twist)^2";
  EXPECT_EQ(lowering_of_modes(lightest, 0.1, 1000), 1) << "a heavy quark has no low modes";
  lightest.rho[0] = 0.1;
  EXPECT_NEAR(lowering_of_modes(lightest, 8e-6, 1000), 1, 1e-3);

  const ForceProfile small = oscillators(100, 3, 1);
  const Plan plan{{{0, 0}}, {1, {{Scheme::two_mn, 10}}}};
  const Prediction here = Model({small}, {}, 1).predict(plan, {});
  const Prediction there = Model({scaled_up(small, 16, 2)}, {}, 1).predict(plan, {});
  EXPECT_NEAR(Model({scaled_up(small, 16, 1)}, {}, 1).predict(plan, {}).variance / here.variance, 16, 1e-9);
  EXPECT_GT(there.variance / here.variance, 32) << "the lower modes are stiffer too";
  EXPECT_LT(there.variance / here.variance, 33);
  EXPECT_NEAR(there.seconds / here.seconds, 16 * std::sqrt(2), 1e-9);
}

TEST(Search, MeetsItsGoalAndKeepsThePhysics) {
  const Input input = two_plus_two();
  const Candidates candidates = made_up_candidates();
  const Model model(made_up_profiles(candidates), {0.5, 2}, 1);
  const Goal goal{variance_at_acceptance(0.85)};
  const Plan plan = find_plan(model, candidates, {}, goal, Search::scout);
  const Prediction predicted = model.predict(plan, {});
  EXPECT_GT(predicted.acceptance(), 0.845);
  EXPECT_LT(predicted.strain, 1.01 * goal.strain);
  for (int steps = 1; steps < 50; ++steps) {
    Plan by_hand = candidates.input;
    by_hand.integrator.levels[1].steps = steps;
    EXPECT_LT(score(predicted, goal), score(model.predict(by_hand, {}), goal));
  }

  Input tuned = input;
  tuned.hmc = realise(input.hmc, candidates, plan, input.lattice.size);
  tuned.quarks[1].rational = made_up_range;
  EXPECT_TRUE(input_changes(input, parse_input(to_yaml(tuned))).refused.empty());
}

TEST(Candidates, AnUncorrectedRationalIsNotSplitAnew) {
  HmcSpec spec = two_plus_two().hmc;
  EXPECT_TRUE(has_corrected_rational(spec, "heavy"));
  EXPECT_TRUE(splits_in_rho(spec, "light"));
  EXPECT_FALSE(splits_in_rho(spec, "heavy"));
  spec.monomials.pop_back();
  spec.monomials[1].rho[0] = 0.01;
  EXPECT_FALSE(has_corrected_rational(spec, "heavy"));
  EXPECT_FALSE(splits_in_rho(spec, "light"));
}

TEST(Rational, CoversTheSpectrumMoreExactlyInALargerVolume) {
  const RationalRange small = rational_for({2e-4, 3.5}, 256, false, 2e-4);
  EXPECT_LT(small.low, 1e-4);
  EXPECT_GT(small.high, 4);
  EXPECT_FALSE(small.floor);
  EXPECT_GT(rational_for({2e-4, 3.5}, 1 << 25, false, 2e-4).degree, small.degree);
}

TEST(Rational, LeavesTheRoomBelowASteadySpectrumToItsFloor) {
  const RationalRange wide = rational_for({2e-4, 3.5}, 1 << 20, false, 2e-4);
  const RationalRange steady = rational_for({2e-4, 3.5}, 1 << 20, true, 2e-4);
  EXPECT_EQ(steady.floor, wide.low);
  EXPECT_LT(steady.degree, wide.degree);
  EXPECT_EQ(rational_for({2e-4, 3.5}, 1 << 20, true, 1e-6).floor, 1e-6);
}

}  // namespace
}  // namespace trefoil::tune
