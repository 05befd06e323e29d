#include "analysis/gamma_method.h"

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
  std::vector<std::vector<double>> samples;
  for (const double value : noise.values) samples.push_back({10 + value, 20 + 2 * value});
  const Estimate ratio = estimate_function(noise.trajectories, samples, [](auto m) { return m[1] / m[0]; });
  EXPECT_LT(ratio.error, 1e-9);
  const Estimate square = estimate_function(noise.trajectories, samples, [](auto m) { return m[0] * m[0]; });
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
