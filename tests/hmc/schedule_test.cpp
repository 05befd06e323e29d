#include "hmc/schedule.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"

namespace trefoil {
namespace {

// A particle in a plane. Each level pulls on a coordinate of its own, since a gradient kick knows nothing of
// the other levels' forces.
struct Pendulums {
  std::array<double, 2> q{0.9, -0.4};
  std::array<double, 2> p{0.3, 1.1};

  double energy() const { return (p[0] * p[0] + p[1] * p[1]) / 2 - std::cos(q[0]) - std::cos(q[1]); }

  void integrate(const Integrator& integrator) {
    const Schedule schedule(integrator);
    for (const Step& step : schedule.steps()) {
      for (int i = 0; i < 2; ++i) {
        if (step.kind == Step::Kind::drift) {
          q[i] += step.size * p[i];
        } else if (step.kind == Step::Kind::kick) {
          p[i] -= step.sizes[i] * std::sin(q[i]);
        } else if (step.level == i) {
          p[i] -= step.size * std::sin(q[i] - step.displacement * std::sin(q[i]));
        }
      }
    }
  }
};

constexpr std::array all_schemes{Scheme::leapfrog,        Scheme::two_mn,    Scheme::two_mn_fg,
                                 Scheme::two_mn_position, Scheme::omf4,      Scheme::abadaba,
                                 Scheme::tapered,         Scheme::tapered_fg};

TEST(Schedule, MergesKicksAcrossCalls) {
  const auto count = [](const std::vector<IntegratorLevel>& levels) {
    return Schedule({1, levels}).force_evaluations();
  };
  EXPECT_EQ(count({{Scheme::leapfrog, 7}}), std::vector{8});
  EXPECT_EQ(count({{Scheme::tapered, 7}}), std::vector{7});
  EXPECT_EQ(count({{Scheme::leapfrog, 1}, {Scheme::tapered_fg, 7}}), (std::vector{8 + 1, 2 * 7}));
  EXPECT_EQ(count({{Scheme::two_mn_position, 2}, {Scheme::two_mn_position, 7}}),
            (std::vector{2 * 42, 2 * 7}));
  EXPECT_EQ(count({{Scheme::omf4, 1}, {Scheme::two_mn_fg, 2}, {Scheme::two_mn, 3}}),
            (std::vector{5 * 24 + 1, 3 * 12 + 1, 2 * 3 + 1}));
}

TEST(Schedule, PrintsEachStep) {
  const Schedule schedule({1, {{Scheme::leapfrog, 1}, {Scheme::two_mn_fg, 1, 0.125}}});
  std::string text;
  for (const Step& step : schedule.steps()) text += describe(step) + "\n";
  EXPECT_EQ(text,
            "kick 0: 0.25, 1: 0.125\ndrift 0.5\nkick 0: 0.5\ngradient kick 1: 0.75, displaced by 0.0416667\n"
            "drift 0.5\nkick 0: 0.25, 1: 0.125\n");
}

TEST(Schedule, NegativeLengthUndoesEveryNesting) {
  for (const Scheme inner : all_schemes) {
    for (const Scheme outer : all_schemes) {
      Pendulums state;
      for (const double length : {1.3, -1.3})
        state.integrate(
            {length, {{inner, std::max(2, fewest_steps(inner))}, {outer, std::max(3, fewest_steps(outer))}}});
      for (int i = 0; i < 2; ++i) {
        EXPECT_NEAR(state.q[i], Pendulums().q[i], 1e-14);
        EXPECT_NEAR(state.p[i], Pendulums().p[i], 1e-14);
      }
    }
  }
}

TEST(Schedule, EnergyErrorHasTheOrderOfTheScheme) {
  for (const Scheme scheme : all_schemes) {
    // The ends of a tapered scheme leave a term of the next order, so it needs more steps to show its own.
    const int few = is_tapered(scheme) ? 64 : 8;
    const auto error = [&](int steps) {
      Pendulums state;
      state.integrate({1, {{scheme, fewest_steps(scheme), 1.0 / 6}, {scheme, steps, 1.0 / 6}}});
      return state.energy() - Pendulums().energy();
    };
    const int order = scheme == Scheme::omf4 || has_force_gradient(scheme) ? 4 : 2;
    const double finer = full_steps({scheme, 2 * few}) / full_steps({scheme, few});
    EXPECT_NEAR(std::log(error(few) / error(2 * few)) / std::log(finer), order, 0.05)
        << static_cast<int>(scheme);
  }
}

TEST(Schedule, TaperedKicksIntegrateACubicExactly) {
  for (const int steps : {6, 7, 8, 13}) {
    const Schedule schedule({2, {{Scheme::tapered, steps}}});
    double time = 0;
    double integral = 0;
    for (const Step& step : schedule.steps()) {
      time += step.size;
      if (step.kind == Step::Kind::kick) integral += step.sizes[0] * (1 + time * (2 + time * (3 + 4 * time)));
    }
    EXPECT_NEAR(time, 2, 1e-14);
    EXPECT_NEAR(integral, 2 + 4 + 8 + 16, 1e-12) << steps;
  }
}

// The outer level adds a weak spring to an oscillator, which the inner level follows exactly.
TEST(Schedule, TaperingNeedsFewerKicksForAWeakForceThatOscillates) {
  const auto error = [](const IntegratorLevel& outer) {
    constexpr std::array springs{50.0, 0.01};
    const Schedule schedule({1, {{Scheme::omf4, 20}, outer}});
    double q = 0.1;
    double p = 0.5;
    const auto energy = [&] { return (p * p + (springs[0] + springs[1]) * q * q) / 2; };
    const double start = energy();
    for (const Step& step : schedule.steps()) {
      q += step.size * p;
      for (std::size_t level = 0; level < step.sizes.size(); ++level)
        p -= step.sizes[level] * springs[level] * q;
    }
    return std::abs(energy() - start);
  };
  EXPECT_LT(error({Scheme::tapered, 12}), error({Scheme::two_mn, 6}) / 10);
  EXPECT_LT(error({Scheme::tapered, 12}), error({Scheme::leapfrog, 12}) / 10);
}

TEST(Schedule, RejectsWhatCannotRun) {
  EXPECT_THROW(Schedule({1, {}}), InputError);
  EXPECT_THROW(Schedule({1, {{Scheme::two_mn, 0}}}), InputError);
  EXPECT_THROW(Schedule({1, {{Scheme::tapered, 5}}}), InputError);
  EXPECT_THROW(Schedule({1, std::vector<IntegratorLevel>(5, {Scheme::two_mn, 100})}), InputError);
}

}  // namespace
}  // namespace trefoil
