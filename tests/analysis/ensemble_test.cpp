// Several folders: replicas, scans, measurements, reweighting.
#include <nlohmann/json.hpp>

#include "analysis/page/page.h"
#include "reports.h"

namespace trefoil::analysis {
namespace {

using test::finds;
using test::healthy_folder;
using test::result;
using test::twisted_quark;

constexpr double true_critical_kappa = 0.14015;

double true_pcac_mass(double kappa) { return 1.5 * (1 / (2 * kappa) - 1 / (2 * true_critical_kappa)); }

ChainData scan_point(double kappa, unsigned seed, int length = 100) {
  ChainData chain = healthy_folder(length, seed, kappa);
  chain.details.series = {test::pion_series(
      twisted_quark(kappa), test::scattered(true_pcac_mass(kappa), 2e-3, seed + 500, length))};
  return chain;
}

// What `measure` leaves of every second configuration.
ChainData measured_on(const ChainData& chain) {
  ChainData folder;
  folder.name = "measured";
  folder.given.cut = 0;
  for (const TrajectoryRow& row : chain.table.rows) {
    if (row.number % 2 == 0) folder.details.plaquette.add(row.number, row.plaquette + 1e-9);
  }
  return folder;
}

// The plaquette is Gaussian with a width of 1e-3, so w = exp(tilt P) moves its mean by 1e-6 tilt.
QuarkSeries tilting(const History& plaquette, double tilt, double error = 0.01) {
  QuarkSeries series{
      {SeriesKind::reweighting, "reweighting/up", {twisted_quark(0.1402)}, {twisted_quark(0.14)}}, {}};
  for (std::size_t i = 0; i < plaquette.size(); ++i) {
    series.samples.add(plaquette.trajectories[i], {5000 + tilt * plaquette.values[i], error});
  }
  return series;
}

TEST(Replicas, HaveCommonMeansAndAreHeldAgainstEachOther) {
  const ChainData first = healthy_folder(300, 1);
  ChainData second = healthy_folder(100, 2);
  const Report report = make_report({first, second}, {});
  EXPECT_EQ(result(report, "plaquette").samples, 400U);
  EXPECT_NEAR(result(report, "plaquette").value,
              0.75 * mean_of(first.plaquette().values) + 0.25 * mean_of(second.plaquette().values), 1e-14);
  EXPECT_TRUE(finds(report, Status::ok, "Replicas", "plaquette"));
  EXPECT_FALSE(report.scan);
  for (TrajectoryRow& row : second.table.rows) row.plaquette += 2e-3;
  EXPECT_TRUE(finds(make_report({first, second}, {}), Status::warning, "Replicas", "disagree in plaquette"));
  EXPECT_TRUE(
      finds(make_report({first, first}, {}), Status::warning, "Replicas", "300 trajectories in common"));
}

TEST(Replicas, OfOtherPhysicsAreRefusedByTheCause) {
  const std::pair<std::string, std::function<void(Physics&)>> changes[] = {
      {"beta (1.9 and 2.1)", [](Physics& physics) { physics.gauge = {2.1}; }},
      {"lattice size", [](Physics& physics) { physics.size[3] = 32; }},
      {"theta", [](Physics& physics) { physics.theta[3] = 0; }},
      {"csw 1.5", [](Physics& physics) { physics.sea[0].csw = 1.5; }},
      {"mu 0.02", [](Physics& physics) { physics.sea[0] = twisted_quark(0.141, 0.02); }},
      {"number of sea quarks", [](Physics& physics) { physics.sea.clear(); }}};
  for (const auto& [cause, change] : changes) {
    ChainData other = healthy_folder(50, 2);
    change(other.details.physics.value());
    const std::string refusal = test::refusal_of({healthy_folder(50), other});
    EXPECT_TRUE(refusal.starts_with("chain1 and chain2 have different physics")) << refusal;
    EXPECT_NE(refusal.find(cause), std::string::npos) << refusal;
  }
  ChainData silent = healthy_folder(50, 3);
  silent.details.physics.reset();
  EXPECT_NE(test::refusal_of({scan_point(0.14, 1), scan_point(0.1402, 2), silent}).find("--kappa"),
            std::string::npos);
}

TEST(Scan, GivesAKnownCriticalKappaWithAnErrorThatCoversIt) {
  constexpr unsigned scans = 40;
  double squared_pulls = 0;
  for (unsigned seed = 0; seed < 3 * scans; seed += 3) {
    const Report report =
        make_report({scan_point(0.1402, seed), scan_point(0.14, seed + 1), scan_point(0.1401, seed + 2)}, {});
    const Estimate critical = report.scan.value().critical_kappa.value();
    squared_pulls += std::pow((critical.value - true_critical_kappa) / critical.error, 2);
    EXPECT_LT(critical.error, 1e-5);
    EXPECT_NEAR(report.scan.value().next_kappa, critical.value, 0.1 * critical.error);
  }
  EXPECT_NEAR(squared_pulls / scans, 1, 0.6);
}

TEST(Scan, TakesFoldersThatDoNotSayAndShowsInEveryOutput) {
  std::vector folders{scan_point(0.14, 1), scan_point(0.14, 2), scan_point(0.1401, 3)};
  for (ChainData& folder : folders) {
    folder.given.kappa = folder.sea_quark().value().kappa;
    folder.details.physics.reset();
    folder.details.series[0].settings.quarks.clear();
  }
  const Report report = make_report(folders, {});
  EXPECT_TRUE(finds(report, Status::unclear, "Kappa scan", "extrapolation"));
  const auto json = nlohmann::json::parse(report_json(report));
  EXPECT_NEAR(json["scan"]["kappa_c"]["value"], true_critical_kappa, 3e-5);
  EXPECT_EQ(json["scan"]["points"][0]["chains"].size(), 2U);
  EXPECT_EQ(json["observables"]["kappa=0.14/pcac_mass"]["samples"], 200);
  EXPECT_NE(report_page(report).find("PCAC mass against 1/(2κ)"), std::string::npos);

  std::swap(folders[0].given, folders[2].given);
  EXPECT_TRUE(finds(make_report({folders[0], folders[2]}, {}), Status::warning, "Kappa scan", "No kappa_c"));
}

TEST(Measurements, JoinTheChainThatHasTheirPlaquettes) {
  const ChainData first = healthy_folder(100, 1);
  const ChainData second = healthy_folder(100, 2, 0.1402);
  ChainData measured = measured_on(first);
  measured.details.series = {test::pion_series(twisted_quark(0.14), test::scattered(0.01, 0, 1, 30))};
  const Report report = make_report({second, measured, first}, {});
  ASSERT_EQ(report.ensembles.size(), 2U);
  EXPECT_EQ(result(report, "plaquette").samples, 100U);
  EXPECT_NEAR(result(report, "pcac_mass").value, 0.01, 1e-12);
  EXPECT_EQ(result(make_report({measured}, {}), "plaquette").samples, 50U);
}

TEST(Measurements, OfDifferentValenceQuarksAreNeverAveraged) {
  ChainData chain = healthy_folder(100);
  chain.details.series = {test::pion_series(twisted_quark(0.139), test::scattered(0.03, 0, 1, 100).from(60)),
                          test::pion_series(twisted_quark(0.14), test::scattered(0.01, 0, 1, 60))};
  const Report report = make_report({chain}, {});
  EXPECT_NEAR(result(report, "pcac_mass").value, 0.03, 1e-12);
  EXPECT_NEAR(result(report, "pcac_mass@2").value, 0.01, 1e-12);
  EXPECT_TRUE(
      finds(report, Status::note, "Valence quarks", "kappa 0.139, csw 0, mu 0.01, on trajectories 60 to 99"));
  EXPECT_TRUE(finds(report, Status::warning, "Maximal twist", "0.01"));
}

TEST(Reweighting, MovesTheMeansToTheTarget) {
  const ChainData chain = scan_point(0.14, 1, 4000);
  ChainData measured = measured_on(chain);
  measured.details.series = {tilting(measured.details.plaquette, 500)};
  EXPECT_TRUE(finds(make_report({chain, measured}, {}), Status::note, "Reweighting", "kappa 0.1402"));

  // The PCAC mass follows the plaquette, and is on the line only once that has moved.
  History masses = measured.details.plaquette;
  for (double& value : masses.values) value = true_pcac_mass(0.1402) + 2 * (value - 0.6005);
  measured.details.series.push_back(test::pion_series(twisted_quark(0.1402), masses));
  const Report report = make_report({chain, measured}, {});
  const Estimate plaquette = result(report, "reweighting/up/plaquette");
  EXPECT_NEAR(plaquette.value, 0.6005, 3 * plaquette.error);
  EXPECT_LT(plaquette.error, 5e-5);
  EXPECT_NEAR(result(report, "reweighting/up/effective_samples").value, 2000 * std::exp(-0.25), 60);
  EXPECT_NEAR(result(report, "reweighting/up/pcac_mass").value, true_pcac_mass(0.1402), 6 * plaquette.error);
  const Estimate critical = report.scan.value().critical_kappa.value();
  EXPECT_NEAR(critical.value, true_critical_kappa, 3 * critical.error);
  EXPECT_TRUE(finds(report, Status::ok, "Reweighting", "of 2000"));
}

TEST(Reweighting, NamesATargetThatIsTooFar) {
  ChainData chain = healthy_folder();
  chain.details.series = {tilting(chain.plaquette(), 5000)};
  EXPECT_TRUE(finds(make_report({chain}, {}), Status::warning, "Reweighting", "too far"));
  chain.details.series = {tilting(chain.plaquette(), 100, 0.8)};
  EXPECT_TRUE(
      finds(make_report({chain}, {}), Status::warning, "Reweighting", "finite variance of the estimator"));
  chain.details.series = {tilting(chain.plaquette(), 100)};
  chain.details.series[0].samples.values[3][0] = NAN;
  EXPECT_TRUE(finds(make_report({chain}, {}), Status::warning, "Reweighting", "no weight on 1 "));
}

}  // namespace
}  // namespace trefoil::analysis
