// From the files of one folder to the text, the JSON and the page.
#include <nlohmann/json.hpp>

#include "analysis/page/page.h"
#include "reports.h"
#include "support/data.h"

namespace trefoil::analysis {
namespace {

using test::result;

TEST(Report, GivesThePublishedMeans) {
  ChainData chain = read_folder(test::data_path("ensembles/gauge-iwasaki.output.data"));
  chain.given.cut = 100;
  const Report report = make_report({chain}, {});
  std::vector<std::string> means;
  for (const Result& each : report.summaries[0].results) means.push_back(each.mean());
  means.pop_back();
  EXPECT_EQ(means, (std::vector<std::string>{"0.67156(29)", "0.45588(43)", "0.8479(92)", "1.0017(73)",
                                             "0.0648(72)"}));
  EXPECT_TRUE(test::finds(report, Status::ok, "Exactness"));
  EXPECT_TRUE(test::finds(report, Status::ok, "Thermalisation"));
}

TEST(Report, RecoversMassesAndScalesFromFiles) {
  const test::RunFolder folder;
  folder.write("output.data", "0 0.5 0 1 1 2\n1 0.5 0 1 1 2\n2 0.5 0 1 1 2\n");
  folder.write("onlinemeas.000000", test::correlator_file(0.4, 0.03));
  folder.write("onlinemeas.s000.000001", test::correlator_file(0.4, 0.01));
  folder.write("onlinemeas.s001.000001", test::correlator_file(0.4, 0.05));
  folder.write("gradflow.000000", test::flow_file(1));
  folder.write("gradflow.000001", test::flow_file(-3));
  folder.write("gradflow.000002", test::flow_file(9, 4));

  ChainData chain = read_folder(folder.path());
  EXPECT_TRUE(test::finds(make_report({chain}, {}), Status::note, "Folders", "--kappa and --mu"));
  chain.given = {.kappa = 0.14, .mu = 0.01};
  const Report report = make_report({chain}, {.extent = 8});
  EXPECT_NEAR(result(report, "pcac_mass").value, 0.03, 1e-10);
  EXPECT_NEAR(result(report, "pion_mass").value, 0.4, 1e-10);
  // cosh M(8 - d) has the amplitude exp(8 M) / 2.
  const double decay = 4 * 0.14 * 0.01 * std::sqrt(std::exp(3.2) / 2 / 0.4) / std::sinh(0.4);
  EXPECT_NEAR(result(report, "pion_decay_constant").value, decay, 1e-10);
  EXPECT_NEAR(result(report, "pion_mass_over_decay_constant").value, 0.4 / decay, 1e-8);
  EXPECT_NEAR(result(report, "pion_mass_L").value, 3.2, 1e-9);
  EXPECT_NEAR(result(report, "t0").value, 2, 1e-11);
  EXPECT_NEAR(result(report, "w0").value, 2, 1e-11);
  EXPECT_EQ(result(report, "Q").value, -1);
  EXPECT_EQ(result(report, "Q^2").value, 5);
  EXPECT_TRUE(test::finds(report, Status::note, "Files", "too short: 1. The first is of trajectory 2"));
  EXPECT_TRUE(test::refusal_of({chain}, {.plateau = Plateau{2, 8}}).starts_with("--plateau 2,8"));
  chain.given.cut = 3;
  EXPECT_TRUE(test::refusal_of({chain}).starts_with("--cut 3 leaves nothing"));
}

TEST(Report, TakesFlowsOfAnyStepAndLengthAndWithoutTheCharge) {
  const test::RunFolder folder;
  folder.write("gradflow.000000", test::flow_file(2, 50));
  folder.write("gradflow.000001", test::flow_file(2, 50));
  folder.write("gradflow.000002", test::flow_file(2, 250, 0.05));
  folder.write("gradflow.000003", test::flow_file(2, 30));
  folder.write("gradflow.000004", test::flow_file(std::nullopt, 50));
  const Report report = make_report({read_folder(folder.path())}, {});
  EXPECT_NEAR(result(report, "t0").value, 2, 1e-11);
  EXPECT_EQ(result(report, "w0").samples, 5U);
  EXPECT_EQ(result(report, "Q").samples, 3U);
  EXPECT_TRUE(test::finds(report, Status::note, "Files", "no charge at t = 9.9: 2"));
  EXPECT_NE(report_page(report).find("Gradient flow"), std::string::npos);
}

TEST(Report, RefusesAFolderWithNothingInIt) {
  const test::RunFolder folder;
  EXPECT_THROW(read_folder(folder.path()), InputError);
}

TEST(Report, PrintsJson) {
  ChainData chain = test::healthy_folder(1);
  chain.findings.add(Status::note, "Files", "caf\xE9 \"\x01\"");
  const auto json = nlohmann::json::parse(report_json(make_report({chain}, {})));
  EXPECT_EQ(json["observables"]["plaquette"]["value"], chain.table.rows[0].plaquette);
  EXPECT_TRUE(json["observables"]["plaquette"].at("error").is_null());
  EXPECT_TRUE(json["observables"]["plaquette"].contains("tau_int"));
  EXPECT_EQ(json["findings"].front()["status"], "warning");
  EXPECT_EQ(json["findings"].back()["topic"], "Files");
  EXPECT_EQ(json["findings"].back()["text"], "caf\uFFFD \"\x01\"");
}

TEST(Report, KeepsALongMeanApartFromTheNextColumn) {
  Report report = make_report({test::healthy_folder()}, {});
  report.summaries[0].results[0].estimate = {1, 1.2e-14, 0.5, 0.12, 400, 400};
  EXPECT_NE(report_text(report).find("1.000000000000000(12) 0.50(12)"), std::string::npos);
}

TEST(Page, IsSelfContainedAndKeepsNamesAsText) {
  for (const int length : {1, 2, 500}) {
    ChainData chain = test::healthy_folder(length);
    chain.name = "<script>a&b</script>\xE9\x01";
    chain.details.changes = {{length / 2, "integrator.length: 1 -> \"<2>\""}};
    chain.table.rows.back().dh = length == 2 ? INFINITY : 1e300;
    const std::string page = report_page(make_report({chain}, {}));
    EXPECT_NE(page.find("&lt;script&gt;a&amp;b&lt;/script&gt;\uFFFD\uFFFD"), std::string::npos);
    EXPECT_NE(page.find(fmt::format("0V168\"><title>From trajectory {}:\nintegrator.length", length / 2)),
              std::string::npos);
    for (const char* unwanted :
         {"<script", "<2>", "&#0", "http", "src=", "href=", "url(", "nan ", "Minf", "Linf"}) {
      EXPECT_EQ(page.find(unwanted), std::string::npos) << unwanted << " with " << length << " trajectories";
    }
  }
}

TEST(Page, StaysSmallAndKeepsASpike) {
  ChainData chain = test::healthy_folder(30000);
  chain.table.rows[12345].seconds = 1000;
  const std::string page = report_page(make_report({chain}, {}));
  EXPECT_LT(page.size(), 300000U);
  // The scale ends 8 % above the highest value, which puts it 11.6 below the top.
  EXPECT_NE(page.find(" 11.6L", page.find("aria-label=\"Seconds\"")), std::string::npos);
}

}  // namespace
}  // namespace trefoil::analysis
