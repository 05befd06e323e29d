#include <algorithm>

#include "analysis/report/page.h"
#include "base/errors.h"
#include "chains.h"
#include "support/data.h"

namespace trefoil::analysis {
namespace {

// One state of mass M on T = 16, with the PA that the Ward identity gives for a quark mass m.
std::string correlator_file(double pion, double quark) {
  std::string text;
  for (const int code : {1, 2, 6}) {
    for (int t = 0; t <= 8; ++t) {
      const double pa = 2 * quark * std::sinh(pion * (8 - t)) / std::sinh(pion);
      const double forward = code == 1 ? std::cosh(pion * (8 - t)) : pa;
      const double backward = code == 1 ? forward : -forward;
      text += fmt::format("{}  1  {}  {:.12e}  {:.12e}\n", code, t, forward, t % 8 == 0 ? 0 : backward);
    }
  }
  return text;
}

// t^2 E = 0.15 t, and W = 0.075 t.
std::string flow_file(double charge, int steps = 25) {
  std::string text = "traj t P Eplaq Esym tsqEplaq tsqEsym Wsym Qsym\n";
  for (int step = 0; step < steps; ++step) {
    const double t = 0.1 + 0.2 * step;
    text += fmt::format("000000 {} 1 1 1 1 {} {} {} \n", t, 0.15 * t, 0.075 * t, charge);
  }
  return text;
}

RunData healthy_run(int length = 400) {
  RunData run;
  run.table = test::healthy_chain(length);
  return run;
}

std::vector<std::string> warned_topics(const RunData& run, const ReportOptions& options = {0, {}}) {
  std::vector<std::string> topics;
  for (const Finding& finding : examine(run, summarise(run, options))) {
    if (finding.status == Status::warning) topics.push_back(finding.topic);
  }
  return topics;
}

void expect_only_warning(const RunData& run, const std::string& topic) {
  EXPECT_EQ(warned_topics(run), std::vector{topic});
}

TEST(Report, GivesThePublishedMeans) {
  const Summary gauge =
      summarise(read_run(test::data_path("ensembles/gauge-iwasaki.output.data")), {100, {}});
  std::vector<std::string> means;
  for (const NamedEstimate& named : named_estimates(gauge)) means.push_back(named.mean());
  means.pop_back();
  EXPECT_EQ(means, (std::vector<std::string>{"0.67156(29)", "0.45588(43)", "0.8479(92)", "1.0017(73)",
                                             "0.0648(72)"}));
}

TEST(Report, SaysWhatAFolderOfMeasurementsLacks) {
  const test::RunFolder folder;
  folder.write("gradflow.000000", flow_file(1));
  try {
    read_run(folder.path());
    FAIL() << "accepted";
  } catch (const InputError& error) {
    EXPECT_NE(std::string(error.what()).find("copy the chain's output.data"), std::string::npos);
  }
}

TEST(Report, RecoversMassesAndScalesFromFiles) {
  const test::RunFolder folder;
  folder.write("output.data", "0 0.5 0 1 1 2\n1 0.5 0 1 1 2\n2 0.5 0 1 1 2\n");
  folder.write("onlinemeas.000000", correlator_file(0.4, 0.03));
  folder.write("onlinemeas.s000.000001", correlator_file(0.4, 0.01));
  folder.write("onlinemeas.s001.000001", correlator_file(0.4, 0.05));
  folder.write("onlinemeas.000002", correlator_file(0.4, 0.03).substr(0, 500));
  folder.write("gradflow.000000", flow_file(1));
  folder.write("gradflow.000001", flow_file(-3));
  folder.write("gradflow.000002", flow_file(9, 4));
  folder.write("monomial-04.data", "-00000001 1.9e-02 6.1e-01 9.5e-04 1.0e+00\n");
  folder.write("return_check.data", "00000002 ddh = -3.5e-12 ddh/dh = 5e-12 ddh/H = 1e-16 ddU= 3e-16\n");

  const RunData run = read_run(folder.path());
  const Summary summary = summarise(run, {});
  EXPECT_NEAR(summary.pcac_mass.value().value, 0.03, 1e-10);
  EXPECT_NEAR(summary.pion_mass.value().value, 0.4, 1e-10);
  EXPECT_NEAR(summary.t0.value().value, 2, 1e-12);
  EXPECT_NEAR(summary.w0.value().value, 2, 1e-12);
  EXPECT_EQ(summary.charge.value().value, -1);
  EXPECT_EQ(summary.charge_squared.value().value, 5);
  EXPECT_EQ(run.monitors.spectra.at(0).lowest.trajectories, std::vector<std::int64_t>{-1});
  EXPECT_EQ(run.monitors.reversibility.values, std::vector{3.5e-12});
  EXPECT_EQ(run.monitors.notes.size(), 2U) << "the two unfinished files";
  EXPECT_THROW(summarise(run, {{}, Plateau{2, 8}}), InputError);
  EXPECT_THROW(summarise(run, {3, {}}), InputError);
}

TEST(Report, CutsTheTrajectoriesWithoutAcceptStep) {
  RunData run = healthy_run();
  run.details.last_without_accept_step = 249;
  EXPECT_EQ(summarise(run, {}).cut, 250);
  expect_only_warning(run, "Thermalisation");
}

TEST(Report, KeepsALongMeanApartFromTheNextColumn) {
  Summary summary;
  summary.boltzmann_factor = Estimate{1, 1.2e-14, 0.5, 0.12, 400, 400};
  EXPECT_NE(format_report(healthy_run(), summary, {}).find("1.000000000000000(12) 0.50(12)"),
            std::string::npos);
}

TEST(Findings, AHealthyChainHasNoWarning) { EXPECT_TRUE(warned_topics(healthy_run(), {}).empty()); }

TEST(Findings, EachFaultOfTheChainHasItsWarning) {
  const std::pair<std::string, std::function<void(TrajectoryRow&)>> faults[] = {
      {"Thermalisation", [](TrajectoryRow& row) { row.plaquette += 2e-5 * static_cast<double>(row.number); }},
      {"Acceptance", [](TrajectoryRow& row) { row.accepted = row.number % 2 == 0; }},
      {"Acceptance", [](TrajectoryRow& row) { row.accepted = row.number < 388; }},
      {"Exactness", [](TrajectoryRow& row) { row.dh += 0.2; }},
      {"Stability", [](TrajectoryRow& row) { row.dh = row.number == 77 ? NAN : row.dh; }},
      {"Speed", [](TrajectoryRow& row) { row.seconds *= row.number > 380 ? 2 : 1; }}};
  for (const auto& [topic, fault] : faults) {
    RunData run = healthy_run();
    std::ranges::for_each(run.table.rows, fault);
    expect_only_warning(run, topic);
  }
}

TEST(Findings, WatchTheMonitors) {
  RunData range = healthy_run();
  range.monitors.spectra = {{"heavy", {{5}, {0.9e-4}}, {{5}, {0.6}}, {{5}, {1e-4}}, {{5}, {1}}}};
  expect_only_warning(range, "Rational range");

  RunData reversal = healthy_run();
  reversal.monitors.reversibility.add(100, 0.1);
  expect_only_warning(reversal, "Reversibility");

  const test::RunFolder folder;
  for (int n = 0; n < 30; ++n) {
    folder.write(fmt::format("gradflow.{:06}", 10 * n), flow_file(2 + 0.01 * (n % 3)));
    folder.write(fmt::format("onlinemeas.{:06}", 10 * n), correlator_file(0.4, 0.002 + 1e-4 * (n % 3)));
  }
  RunData run = healthy_run();
  run.monitors = read_monitor_files(folder.path());
  run.details.twisted_mass = 0.05;
  expect_only_warning(run, "Topology");
  run.details.twisted_mass = 0.005;
  EXPECT_EQ(warned_topics(run), (std::vector<std::string>{"Maximal twist", "Topology"}));
}

TEST(Page, IsSelfContainedAndKeepsNamesAsText) {
  for (const int length : {1, 2, 2000}) {
    RunData run = healthy_run(length);
    run.name = "<script>a&b</script>";
    run.table.rows.back().dh = length == 2 ? INFINITY : 1e300;
    const Summary summary = summarise(run, {});
    const std::string page = report_page(run, summary, examine(run, summary));
    EXPECT_NE(page.find("&lt;script&gt;a&amp;b"), std::string::npos);
    EXPECT_NE(page.find("<svg"), std::string::npos);
    for (const char* unwanted : {"<script", "http", "src=", "href=", "url(", "nan ", "Minf", "Linf"}) {
      EXPECT_EQ(page.find(unwanted), std::string::npos) << unwanted << " with " << length << " trajectories";
    }
  }
}

}  // namespace
}  // namespace trefoil::analysis
