#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "config/input.h"
#include "hmc/schedule.h"
#include "tune/acceptance.h"
#include "tune/search.h"
#include "tune/tolerance.h"

namespace trefoil::tune {
namespace {

// Independent oscillators, whose power p omega^2 q swings at 2 omega, with a mean square of omega^2 each.
ForceProfile oscillators(double count, double omega, double seconds) {
  const double k = omega * omega;
  const double m2 = count * k * 4 * k / 1.5;  // the model scales up what is measured site by site
  return {{m2, m2 * 4 * k, m2 * 16 * k * k},
          count * k,
          count * k * k,
          count * k * k * k,
          k * k,
          k,
          0,
          seconds,
          0,
          0};
}

double simulated_variance(const Integrator& integrator, double omega) {
  // dH is a quadratic form in the start values; it follows from the images of both axes.
  double q[2] = {1 / omega, 0};
  double p[2] = {0, 1};
  const Schedule schedule(integrator);
  for (const Step& step : schedule.steps()) {
    for (int i = 0; i < 2; ++i) {
      if (step.kind == Step::Kind::drift) q[i] += step.size * p[i];
      if (step.kind == Step::Kind::kick) p[i] -= step.sizes[0] * omega * omega * q[i];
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
Model made_up_model(const Candidates& candidates) {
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
  return {profiles, {0.5, 2}, 1};
}

TEST(StepShape, KnowsTheTextbookValues) {
  const StepShape leapfrog(Scheme::leapfrog, 0);
  EXPECT_NEAR(leapfrog.gamma(), 1.0 / 24, 1e-15);
  EXPECT_NEAR(leapfrog.stability_limit(), 2, 0.011);
  EXPECT_NEAR(StepShape(Scheme::two_mn, 1.0 / 6).gamma(), 1.0 / 72, 1e-15);
  EXPECT_NEAR(StepShape(Scheme::two_mn, 1.0 / 6).stability_limit(), std::sqrt(6), 0.011);
  for (const Scheme scheme : {Scheme::two_mn_fg, Scheme::omf4}) {
    const StepShape shape(scheme, 1.0 / 6);
    EXPECT_NEAR(shape.gamma(), 0, 1e-14);
    EXPECT_NEAR(std::abs(shape.quadrature_error(0.2) / shape.quadrature_error(0.1)), 16, 0.1);
  }
}

TEST(TuneModel, CountsForcesAsTheScheduleDoes) {
  const Integrator integrator{
      1, {{Scheme::two_mn_fg, 3, 1.0 / 6}, {Scheme::leapfrog, 2, 0}, {Scheme::omf4, 4, 0}}};
  for (int level = 0; level < 3; ++level) {
    ForceProfile profile;
    profile.force_rest = 1;
    EXPECT_EQ(Model({profile}, {}, 1).predict({{{0, level}}, integrator}, {}).seconds,
              Schedule(integrator).force_evaluations()[level]);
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

TEST(Acceptance, FollowsFromTheDistributionOfDh) {
  const double variance = variance_at_acceptance(0.85);
  std::mt19937 engine(1);
  std::normal_distribution<double> normal(variance / 2, std::sqrt(variance));
  std::vector<double> dh(4000);
  for (double& value : dh) value = normal(engine);
  const Measured acceptance = acceptance_from(dh);
  EXPECT_NEAR(acceptance.value, 0.85, 3 * acceptance.error);
  EXPECT_LT(acceptance.error, 0.002);
  EXPECT_EQ(acceptance_from(std::vector<double>{NAN, 0}).value, 0.5);
}

TEST(Search, MeetsItsGoalAndKeepsThePhysics) {
  const Input input = two_plus_two();
  const RationalRange range{8, 1e-3, 4.5};
  const Candidates candidates = list_candidates(input.hmc, {{{"light", 1e-5}}, {{"heavy", range}}});
  const Model model = made_up_model(candidates);
  const Goal goal{variance_at_acceptance(0.85)};
  const Plan plan = find_plan(model, candidates, {}, goal);
  const Prediction predicted = model.predict(plan, {});
  EXPECT_GT(predicted.acceptance(), 0.845);
  EXPECT_LT(predicted.strain, 1.01 * goal.strain);
  for (int steps = 1; steps < 50; ++steps) {
    Plan by_hand = candidates.input;
    by_hand.integrator.levels[1].steps = steps;
    EXPECT_LT(score(predicted, goal), score(model.predict(by_hand, {}), goal));
  }

  Input tuned = input;
  tuned.hmc = realise(input.hmc, candidates, plan);
  tuned.quarks[1].rational = range;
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
  const RationalRange small = rational_for({2e-4, 3.5}, 256);
  EXPECT_LT(small.low, 1e-4);
  EXPECT_GT(small.high, 4);
  EXPECT_GT(rational_for({2e-4, 3.5}, 1 << 25).degree, small.degree);
}

TEST(Tolerance, GivesEachForceTheSameErrorWithinLimits) {
  EXPECT_EQ(matching_tolerance(50, 50, 2e-7), 2e-7);
  EXPECT_EQ(matching_tolerance(2, 50, 2e-7), 5e-6);
  EXPECT_EQ(matching_tolerance(100, 50, 2e-7), 1e-7);
  EXPECT_EQ(matching_tolerance(1e-9, 50, 2e-9), 2e-6);
  EXPECT_EQ(matching_tolerance(0.05, 50, 2e-6), 1e-4);
}

TEST(Tolerance, IsTheLoosestThatPassesBothChecks) {
  for (const double slope : {1e2, 1e4, 1e6}) {
    const double by_ddh = loosest_tolerance(
        [&](double t, bool) {
          return Probe{0.1, 1, slope * t};
        },
        3e-3, 1e-12);
    EXPECT_LT(slope * by_ddh, 1.5e-3);
    EXPECT_GT(slope * by_ddh, 3e-4);
  }
  const double by_dh = loosest_tolerance(
      [](double t, bool) {
        return Probe{0.1 + 1e5 * t, 1, 0};
      },
      3e-3, 1e-12);
  EXPECT_LT(1e5 * by_dh, 0.03);
  EXPECT_GT(1e5 * by_dh, 0.003);
  const auto fails_when_loose = [](double t, bool) {
    return t > 2e-8 ? Probe{NAN, 1, INFINITY} : Probe{0.1, 1, 1e-3};
  };
  EXPECT_LE(loosest_tolerance(fails_when_loose, 3e-3, 1e-12), 2e-8);
  const auto erratic = [](double t, bool) { return Probe{0.1, 1, t == 1e-6 ? 5e-3 : 1e-5}; };
  EXPECT_LT(loosest_tolerance(erratic, 3e-3, 1e-12), 1e-6) << "a lucky draw must not overrule a failure";
}

}  // namespace
}  // namespace trefoil::tune
