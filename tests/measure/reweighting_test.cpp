#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "communication/ranks.h"
#include "measure/dense_spectrum.h"

namespace trefoil {
namespace {

class Reweighting : public testing::Test {
 protected:
  void SetUp() override {
    if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide";
  }

  std::map<std::string, std::vector<double>> measure(const std::string& keys,
                                                     std::int64_t trajectory = 0) const {
    test::WatchedField field(links);
    field.quarks.push_back(strange);
    return test::rows_of(field.monitors("reweighting: " + keys).on_stored_field(trajectory));
  }

  // ln det D^+ D
  double log_determinant(const Quark& quark) const {
    double sum = 0;
    for (const double value : test::dense_spectrum(links, quark, test::Sites::all)) sum += std::log(value);
    return sum;
  }

  const reference::Links links = reference::random_links({2, 2, 2, 2}, 0.3, 21);
  const Quark strange{"strange", 0.12, 1.2, 0, false, 0, 0, RationalRange{8, 1e-3, 4}};
};

TEST_F(Reweighting, InStepsGivesTheRatioOfDenseDeterminants) {
  Quark light = test::light_quark();
  light.kappa = 0.133;
  light.mu = 0.2;
  Quark single = strange;
  single.kappa = 0.125;
  for (const auto& [to, exact] :
       {std::pair{"light: {kappa: 0.133, mu: 0.2}",
                  log_determinant(light) - log_determinant(test::light_quark())},
        {"strange: {kappa: 0.125}", (log_determinant(single) - log_determinant(strange)) / 2}}) {
    const auto rows = measure(fmt::format("{{to: {{{}}}, steps: 3, samples: 100}}", to));
    const double error = rows.at("reweighting/target/error").at(0);
    EXPECT_NEAR(rows.at("reweighting/target/log_weight").at(0), exact, 4 * error) << to;
    EXPECT_LT(10 * error, std::abs(exact)) << to;
  }
}

TEST_F(Reweighting, FollowsFromTheKeptSamples) {
  const auto rows = measure("{name: w, to: {heavy: {mu_delta: 0.17}}, steps: 2, samples: 3}");
  const std::vector<double>& exponents = rows.at("reweighting/w/heavy/exponents");
  ASSERT_EQ(exponents.size(), 12);
  double log_weight = rows.at("reweighting/w/heavy/even_sites").at(0);
  for (const int step : {0, 6}) {
    double sum = 0;
    for (int i = step; i < step + 6; i += 2) sum += std::exp(exponents[i]) * std::cos(exponents[i + 1]);
    log_weight += std::log(sum / 3);
  }
  EXPECT_NEAR(rows.at("reweighting/w/log_weight").at(0), log_weight, 1e-13);
}

TEST_F(Reweighting, HasNoiseOfItsOwnForEachNameAndTrajectory) {
  const std::string keys =
      "[{name: a, to: {light: {mu: 0.29}}, samples: 2}, {name: b, to: {light: {mu: 0.29}}, samples: 2}]";
  const auto rows = measure(keys);
  EXPECT_NE(rows.at("reweighting/a/light/exponents"), rows.at("reweighting/b/light/exponents"));
  EXPECT_NE(rows.at("reweighting/a/light/exponents"), measure(keys, 1).at("reweighting/a/light/exponents"));
  EXPECT_EQ(rows, measure(keys));
}

TEST_F(Reweighting, ToTheSimulatedQuarksIsExactlyOne) {
  const auto rows = measure("{to: {light: {mu: 0.3}, heavy: {}}, samples: 2}");
  EXPECT_EQ(rows.at("reweighting/target/log_weight").at(0), 0);
  EXPECT_EQ(rows.at("reweighting/target/error").at(0), 0);
}

TEST_F(Reweighting, RefusesAnInfiniteVarianceThatStepsThenRemove) {
  for (const char* to : {"light: {mu: 3}", "heavy: {mu_sigma: 4}"}) {
    try {
      measure(fmt::format("{{to: {{{}}}, samples: 2}}", to));
      ADD_FAILURE() << to << " was near enough";
    } catch (const NumericalError& error) {
      EXPECT_NE(std::string(error.what()).find("too far for a finite variance"), std::string::npos)
          << error.what();
    }
  }
  EXPECT_TRUE(std::isfinite(
      measure("{to: {light: {mu: 3}}, samples: 2, steps: 30}").at("reweighting/target/log_weight").at(0)));
}

}  // namespace
}  // namespace trefoil
