// Chains with other random numbers and coarser steps than tmLQCD's must still sample the same distribution.
#include <fmt/core.h>

#include <cmath>

#include "analysis/gamma_method.h"
#include "results/trajectory_table.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

// A change of rounding gives another chain, so the bound must hold for nearly every seed.
constexpr double allowed_errors = 3.5;

struct Ensemble {
  std::string name;
  std::int64_t tmlqcd_cut;
  int trajectories;
  double largest_plaquette_error;
  Words settings{};
};

class Ensembles : public ChainTest {
 protected:
  void expect_tmlqcds_means(const Ensemble& ensemble) {
    const std::string stem = std::filesystem::absolute(data_path("ensembles/" + ensemble.name));
    const int count = ensemble.trajectories * (is_long_test() ? 20 : 1);
    Words settings = ensemble.settings;
    settings.push_back(length(count));
    ASSERT_TRUE(ends_with(run(stem + ".yaml", {"out", settings}), 0));
    const TrajectoryTable ours = read_trajectories(folder / "out");
    const analysis::Estimate theirs = analysis::estimate_mean(read_trajectories(stem + ".output.data")
                                                                  .history(&TrajectoryRow::plaquette)
                                                                  .from(ensemble.tmlqcd_cut));

    // A chain that stood still would keep the plaquette of its start field, which is in equilibrium.
    const double acceptance = analysis::mean_of(ours.history(&TrajectoryRow::accepted).values);
    EXPECT_GT(acceptance, 0.5);

    // So short a chain cannot tell its own autocorrelation time. Its error is that of tmLQCD's long one,
    // scaled by the numbers of trajectories that moved the field.
    constexpr double tmlqcd_acceptance = 0.9;
    const double plaquette = analysis::mean_of(ours.history(&TrajectoryRow::plaquette).values);
    const double error =
        theirs.error *
        std::sqrt(1 + tmlqcd_acceptance * static_cast<double>(theirs.samples) / (acceptance * count));
    EXPECT_LT(error, ensemble.largest_plaquette_error);
    EXPECT_NEAR(plaquette, theirs.value, allowed_errors * error);

    // If dH is Gaussian with the variance v, then <exp(-dH)> = 1 means <dH> = v / 2, and exp(-dH) has the
    // variance exp(v) - 1. That is steadier than the variance of a few values of exp(-dH).
    const auto mean = [&](double (*function)(double)) {
      return analysis::mean_of(ours.history([&](const auto& row) { return function(row.dh); }).values);
    };
    const double variance =
        mean([](double dh) { return dh * dh; }) - std::pow(mean([](double dh) { return dh; }), 2);
    const double weight = mean([](double dh) { return std::exp(-dh); });
    const double weight_error = std::sqrt(std::expm1(variance) / count);
    EXPECT_LT(weight_error, 0.15);
    EXPECT_NEAR(weight, 1, allowed_errors * weight_error);
    fmt::print("{}: plaquette {}, tmLQCD's {}; <exp(-dH)> {}; acceptance {:.2f}\n", ensemble.name,
               analysis::with_error(plaquette, error), analysis::with_error(theirs.value, theirs.error),
               analysis::with_error(weight, weight_error), acceptance);
  }
};

TEST_F(Ensembles, PureGaugeHasTmlqcdsPlaquetteAndIsExact) {
  expect_tmlqcds_means({"gauge-iwasaki", 100, 140, 0.0014});
}

TEST_F(Ensembles, FourFlavoursHaveTmlqcdsPlaquetteAndAreExact) {
  expect_tmlqcds_means({"nf211-heavy", 50, 30, 0.004});
}

TEST_F(Ensembles, SoHaveTaperedStepsWithRoughPolynomialForces) {
  expect_tmlqcds_means(
      {"nf211-heavy",
       50,
       30,
       0.004,
       {"integrator.levels=[{scheme: abadaba, steps: 1}, {scheme: taperedfg, steps: 8}]",
        "action.monomials.1.polynomial=[0.05, 4]", "action.monomials.1.solver.tolerance.force=1.0e-2"}});
}

}  // namespace
}  // namespace trefoil::test
