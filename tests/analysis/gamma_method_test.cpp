#include "analysis/gamma_method.h"

#include <array>

#include "analysis/significance.h"
#include "chains.h"
#include "support/data.h"

namespace trefoil::analysis {
namespace {

History stored_plaquettes(const std::string& name) {
  return read_trajectories(test::data_path("ensembles/" + name + ".output.data"))
      .history(&TrajectoryRow::plaquette);
}

// pyerrors: Obs([values], ["chain"]).gamma_method(S=1.5).
TEST(GammaMethod, AgreesWithPyerrors) {
  const Estimate gauge = estimate_mean(stored_plaquettes("gauge-iwasaki").from(100));
  EXPECT_NEAR(gauge.value, 0.6715580005821823, 1e-13);
  EXPECT_NEAR(gauge.error, 0.0002855030689265143, 1e-14);
  EXPECT_NEAR(gauge.tau_int, 2.2909904080694896, 1e-10);
  EXPECT_NEAR(gauge.tau_int_error, 0.3458912335304184, 1e-10);
  const Estimate heavy = estimate_mean(stored_plaquettes("nf211-heavy").from(50));
  EXPECT_NEAR(heavy.error, 0.0006681045993557267, 1e-14);
  EXPECT_NEAR(heavy.tau_int, 2.1029090200620084, 1e-10);
}

// Rows 100 to 399, 400 to 1099 and the rest, as three replicas.
std::vector<History> stored_replicas(const std::function<double(const TrajectoryRow&)>& column) {
  const History all =
      read_trajectories(test::data_path("ensembles/gauge-iwasaki.output.data")).history(column);
  return {all.part(100, 400), all.part(400, 1100), all.part(1100, all.size())};
}

// pyerrors 2.17 takes the fluctuations about each replica's own mean. The precise figures are what it gives
// once they are moved to the common mean, and the rough ones are what it gives by itself.
TEST(GammaMethod, ReplicasAgreeWithPyerrors) {
  const std::vector<History> plaquettes = stored_replicas(&TrajectoryRow::plaquette);
  const Derived plaquette = average(plaquettes);
  EXPECT_NEAR(plaquette.value, 0.6715580005821823, 1e-13);
  EXPECT_NEAR(estimate(plaquette).error, 0.0002870987090082624, 1e-14);
  EXPECT_NEAR(estimate(plaquette).tau_int, 2.3166700721448157, 1e-10);
  EXPECT_NEAR(estimate(plaquette).error / 0.0002857, 1, 0.01);

  const Derived rectangle =
      average(stored_replicas([](const TrajectoryRow& row) { return row.rectangle.value(); }));
  const Estimate quotient =
      estimate(derive(std::array{plaquette, rectangle}, [](auto m) { return m[1] / (m[0] * m[0]); }));
  EXPECT_NEAR(quotient.value, 1.0108366444255752, 1e-12);
  EXPECT_NEAR(quotient.error, 0.0002841733170910582, 1e-10);

  const Estimate reweighted = estimate(average(plaquettes, stored_replicas([](const TrajectoryRow& row) {
                                                 return std::exp(50 * (row.rectangle.value() - 0.455));
                                               })));
  EXPECT_NEAR(reweighted.value, 0.6742373959724113, 1e-12);
  EXPECT_NEAR(reweighted.error, 0.00035292504631814455, 1e-12);
}

TEST(GammaMethod, CombinesMeansOverDifferentTrajectories) {
  const History dense = test::markov_noise(4000, 0, 1);
  const History sparse = test::markov_noise(1000, 0, 2, 4);
  const std::array means{average({&dense, 1}), average({&sparse, 1})};
  const Estimate sum = estimate(linear_combination(means, std::array{1.0, 1.0}));
  EXPECT_NEAR(sum.error / std::sqrt(1.0 / 4000 + 1.0 / 1000), 1, 0.1);
}

TEST(GammaMethod, SamplesTheLagsOfALongWindow) {
  const Estimate slow = estimate_mean(test::markov_noise(40000, 0.997, 5));
  EXPECT_NEAR(slow.tau_int, 333, 2 * slow.tau_int_error);
}

TEST(Significance, SeldomCriesWolf) {
  constexpr unsigned chains = 400;
  for (const int length : {40, 300}) {
    int drifting = 0;
    int disagreeing = 0;
    for (unsigned seed = 0; seed < chains; ++seed) {
      const std::array replicas{test::markov_noise(length, 0.7, seed),
                                test::markov_noise(length, 0.7, seed + chains)};
      drifting += test_for_drift(replicas[0]).chance < 5e-4 ? 1 : 0;
      disagreeing += test_replicas(average(replicas)).value().chance < 5e-4 ? 1 : 0;
    }
    EXPECT_LE(drifting, chains / 50) << length;
    EXPECT_LE(disagreeing, chains / 50) << length;
  }
}

// Both make the plain errors so large that they would pass against those.
TEST(Significance, FindsAStrongDriftAndAnOffset) {
  std::array replicas{test::markov_noise(60, 0.3, 1), test::markov_noise(60, 0.3, 2)};
  for (double& value : replicas[1].values) value += 30;
  EXPECT_LT(test_replicas(average(replicas)).value().chance, 1e-6);
  for (std::size_t i = 0; i < replicas[0].size(); ++i) replicas[0].values[i] += static_cast<double>(i);
  EXPECT_LT(test_for_drift(replicas[0]).chance, 1e-6);
}

TEST(GammaMethod, ErrorsCoverTheTrueMean) {
  constexpr int chains = 300;
  double squared_pulls = 0;
  for (unsigned seed = 0; seed < chains; ++seed) {
    const Estimate estimate = estimate_mean(test::markov_noise(2000, 0.8, seed));
    squared_pulls += std::pow(estimate.value / estimate.error, 2);
  }
  EXPECT_NEAR(squared_pulls / chains, 1, 0.25);
}

TEST(GammaMethod, TauIsInTrajectoriesAndSurvivesGaps) {
  const History full = test::markov_noise(20000, 0.8, 3, 10);
  History gapped;
  for (std::size_t i = 0; i < full.size(); ++i) {
    if (i % 50 < 45) gapped.add(full.trajectories[i], full.values[i]);
  }
  for (const Estimate& estimate : {estimate_mean(full), estimate_mean(gapped)}) {
    EXPECT_NEAR(estimate.tau_int, 45, 3 * estimate.tau_int_error);
    EXPECT_LT(estimate.tau_int_error, 5);
  }
}

TEST(GammaMethod, PropagatesCorrelatedErrors) {
  const History noise = test::markov_noise(500, 0.5, 4);
  Samples samples;
  for (std::size_t i = 0; i < noise.size(); ++i) {
    samples.add(noise.trajectories[i], {10 + noise.values[i], 20 + 2 * noise.values[i]});
  }
  const std::vector<Derived> means = average_columns({&samples, 1});
  EXPECT_LT(estimate(derive(means, [](auto m) { return m[1] / m[0]; })).error, 1e-9);
  const Estimate square = estimate(derive(means, [](auto m) { return m[0] * m[0]; }));
  const Estimate plain = estimate_mean(noise);
  EXPECT_NEAR(square.error, 2 * (10 + plain.value) * plain.error, 1e-7);
}

TEST(GammaMethod, ShortAndConstantHistories) {
  EXPECT_TRUE(std::isnan(estimate_mean({{7}, {0.5}}).error));
  EXPECT_NEAR(estimate_mean({{0, 1}, {1, 3}}).error, std::sqrt(0.75), 1e-12);
  EXPECT_EQ(estimate_mean({{0, 1, 2, 3, 4, 5}, {1, 1, 1, 1, 1, 1}}).error, 0);
}

TEST(WithError, KeepsTwoDigitsOfTheError) {
  EXPECT_EQ(with_error(0.671558, 0.0002855), "0.67156(29)");
  EXPECT_EQ(with_error(-0.5, 0.0999), "-0.50(10)");
  EXPECT_EQ(with_error(12.34, 1.41), "12.3(1.4)");
  EXPECT_EQ(with_error(4567.8, 123.4), "4568(123)");
  EXPECT_EQ(with_error(1.2e-7, 1.3e-8), "1.20(13)e-07");
  EXPECT_EQ(with_error(1, 0), "1");
  EXPECT_EQ(with_error(0.25, NAN), "0.25");
}

TEST(SuggestCut, RemovesTheApproachToEquilibrium) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    History history = test::markov_noise(1000, 0.5, seed);
    for (std::size_t i = 0; i < history.size(); ++i)
      history.values[i] -= 50 * std::exp(-0.05 * static_cast<double>(i));
    const std::int64_t cut = suggest_cut(history);
    EXPECT_GT(cut, 95) << "the bias has not yet sunk to half the noise";
    EXPECT_LT(cut, 400);
  }
}

}  // namespace
}  // namespace trefoil::analysis
