#include "reports.h"

namespace trefoil::analysis {
namespace {

using test::finds;
using test::healthy_folder;

std::vector<std::string> warned_topics(const ChainData& chain) {
  std::vector<std::string> topics;
  for (const Finding& finding : make_report({chain}, {}).findings) {
    if (finding.status == Status::warning) topics.push_back(finding.topic);
  }
  return topics;
}

Report report_with_dh(int length, const std::function<double(const TrajectoryRow&)>& dh) {
  ChainData chain = healthy_folder(length);
  for (TrajectoryRow& row : chain.table.rows) row.dh = dh(row);
  return make_report({chain}, {});
}

Report report_with_pcac(const History& masses) {
  ChainData chain = healthy_folder();
  chain.details.series = {test::pion_series(test::twisted_quark(0.14), masses)};
  return make_report({chain}, {});
}

// t^2 E = W = 0.3 t / t0.
ChainData with_flows(const History& t0, const History& charge) {
  ChainData chain = healthy_folder();
  for (std::size_t i = 0; i < t0.size(); ++i) {
    const std::vector curve{0.0, 1.2 / t0.values[i]};
    chain.monitors.flows[t0.trajectories[i]] = {{0, 4}, curve, curve, {0, charge.values[i]}};
  }
  return chain;
}

TEST(Findings, AHealthyChainIsOk) {
  ChainData chain = with_flows(test::scattered(2, 0.05, 3), test::scattered(0, 3, 4));
  chain.details.series = {test::pion_series(test::twisted_quark(0.14), test::scattered(0, 1e-3, 5))};
  const Report report = make_report({chain}, {});
  EXPECT_GT(report.findings.front().status, Status::unclear) << report_text(report);
  for (const char* topic : {"Thermalisation", "Exactness", "Topology", "Maximal twist"}) {
    EXPECT_TRUE(finds(report, Status::ok, topic));
  }
}

TEST(Findings, EachFaultOfTheChainHasItsWarning) {
  const std::pair<std::string, std::function<void(TrajectoryRow&)>> faults[] = {
      {"Thermalisation", [](TrajectoryRow& row) { row.plaquette += 2e-5 * static_cast<double>(row.number); }},
      {"Thermalisation", [](TrajectoryRow& row) { row.plaquette += row.number < 2 ? 0.02 : 0; }},
      {"Acceptance", [](TrajectoryRow& row) { row.accepted = row.number % 2 == 0; }},
      {"Acceptance", [](TrajectoryRow& row) { row.accepted = row.number < 388; }},
      {"Exactness", [](TrajectoryRow& row) { row.dh += 0.2; }},
      {"Stability", [](TrajectoryRow& row) { row.dh = row.number == 77 ? NAN : row.dh; }},
      {"Stability", [](TrajectoryRow& row) { row.dh = row.number % 200 == 7 ? 5000 : row.dh; }},
      {"Speed", [](TrajectoryRow& row) { row.seconds *= row.number > 380 ? 2 : 1; }}};
  for (const auto& [topic, fault] : faults) {
    ChainData chain = healthy_folder();
    std::ranges::for_each(chain.table.rows, fault);
    EXPECT_EQ(warned_topics(chain), std::vector{topic});
  }
}

TEST(Findings, CutTheTrajectoriesWithoutAcceptStep) {
  ChainData chain = healthy_folder();
  chain.details.last_without_accept_step = 249;
  EXPECT_EQ(warned_topics(chain), std::vector<std::string>{"Thermalisation"});
  chain.given.cut.reset();
  EXPECT_EQ(make_report({chain}, {}).ensembles[0].replicas[0].cut, 250);
}

TEST(Findings, ExactnessIsOkOnlyWhereItIsShown) {
  // One value carries <exp(-dH)>, whose error is then as large as itself.
  EXPECT_TRUE(finds(report_with_dh(400, [](auto row) { return row.number == 7 ? -19 : row.dh; }),
                    Status::warning, "Exactness", "dH = -19"));
  // A mean of 0 with a variance of 4.
  EXPECT_TRUE(finds(report_with_dh(100, [](auto row) { return 5 * (row.dh - 0.08); }), Status::warning,
                    "Exactness", "half its variance"));
  // Exact, with a mean of 2 and a variance of 4, but too noisy to tell.
  EXPECT_TRUE(finds(report_with_dh(100, [](auto row) { return 2 + 5 * (row.dh - 0.08); }), Status::unclear,
                    "Exactness"));
  EXPECT_TRUE(finds(report_with_dh(10, &TrajectoryRow::dh), Status::unclear, "Exactness"));
}

TEST(Findings, EverySlowObservableIsTestedForDrift) {
  History rising = test::scattered(0, 2e-4, 3);
  for (std::size_t i = 0; i < rising.size(); ++i) rising.values[i] += 4e-6 * (static_cast<double>(i) - 200);
  const Report twist = report_with_pcac(rising);
  EXPECT_TRUE(finds(twist, Status::warning, "Thermalisation", "PCAC mass"));
  EXPECT_TRUE(finds(twist, Status::unclear, "Maximal twist", "drifts"));
  EXPECT_FALSE(finds(twist, Status::ok, "Thermalisation"));

  for (double& value : rising.values) value = 2.2 + 125 * value;
  const Report flow = make_report({with_flows(rising, test::scattered(0, 3, 4))}, {});
  EXPECT_TRUE(finds(flow, Status::warning, "Thermalisation", "t0 still drifts"));
  EXPECT_TRUE(finds(flow, Status::warning, "Thermalisation", "w0 still drifts"));
  const Report few = make_report({with_flows(rising.part(0, 5), rising)}, {});
  EXPECT_TRUE(finds(few, Status::unclear, "Thermalisation", "t0"));
  EXPECT_TRUE(finds(few, Status::unclear, "Topology"));
}

TEST(Findings, HoldThePcacMassAgainstMu) {
  EXPECT_TRUE(finds(report_with_pcac(test::scattered(2e-3, 1e-3, 3)), Status::warning, "Maximal twist",
                    "raise kappa"));
  EXPECT_TRUE(finds(report_with_pcac(test::scattered(0, 2e-2, 3)), Status::unclear, "Maximal twist"));
}

TEST(Findings, WatchTheMonitors) {
  ChainData range = healthy_folder();
  range.monitors.spectra = {{"heavy", {{5}, {0.9e-4}}, {{5}, {0.6}}, {{5}, {1e-4}}, {{5}, {1}}}};
  EXPECT_EQ(warned_topics(range), std::vector<std::string>{"Rational range"});
  for (const double violation : {0.1, std::nan("")}) {
    ChainData reversal = healthy_folder();
    reversal.monitors.reversibility = {{100, 200}, {1e-9, violation}};
    EXPECT_EQ(warned_topics(reversal), std::vector<std::string>{"Reversibility"});
  }
  EXPECT_EQ(warned_topics(with_flows(test::scattered(2, 0.05, 3), test::scattered(2, 0.01, 4))),
            std::vector<std::string>{"Topology"});
}

}  // namespace
}  // namespace trefoil::analysis
