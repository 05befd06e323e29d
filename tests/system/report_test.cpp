// `report` on the folders that `run` and `measure` really write.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class ReportOfFolders : public ChainTest {
 protected:
  static constexpr const char* light = "light.yaml";

  ReportOfFolders() {
    write_file(folder / light, R"(
lattice: {size: [2, 2, 2, 8]}
action:
  gauge: {type: wilson, beta: 5.5}
  quarks: {light: {kappa: 0.13, mu: 0.5}}
  monomials: [{type: det, quark: light, level: 0}]
integrator: {length: 0.3, levels: [{steps: 3}]}
run: {trajectories: 4, seed: 5, save_every: 1}
monitor: {correlators: {every: 1}}
)");
  }

  nlohmann::json report(const Words& arguments) const {
    const Outcome outcome = trefoil(Words{"report", "--json", "--cut", "0", "--plateau", "2,3"} + arguments);
    EXPECT_TRUE(ends_with(outcome, 0));
    return nlohmann::json::parse(outcome.output);
  }
};

TEST_F(ReportOfFolders, KeepsAChangedValenceQuarkApartAndMarksTheChange) {
  ASSERT_TRUE(ends_with(run(light, {}), 0));
  const auto before = report({"out"})["observables"];
  ASSERT_TRUE(
      ends_with(run(light, {"out", {length(7), "monitor.correlators.quark={kappa: 0.1, mu: 0.5}"}}), 0));
  const auto after = report({"out"})["observables"];
  EXPECT_EQ(after["pion_mass"]["samples"], 3);
  EXPECT_EQ(after["pion_decay_constant@2"], before["pion_decay_constant"]);
  EXPECT_EQ(after["pcac_mass@2"], before["pcac_mass"]);
  EXPECT_GT(
      occurrences(read_file(folder / "out/report.html"), "<title>From trajectory 4:\nmonitor.correlators"),
      0);

  // run.h5 holds the same, with more digits.
  for (int number = 0; number < 7; ++number)
    std::filesystem::remove(folder / ("out/onlinemeas.00000" + std::to_string(number)));
  EXPECT_NEAR(report({"out"})["observables"]["pcac_mass@2"]["value"], before["pcac_mass"]["value"], 1e-5);
}

TEST_F(ReportOfFolders, TakesMesonsLowModesAndWeights) {
  ASSERT_TRUE(ends_with(run(light, {}), 0));
  write_file(folder / "more.yaml", R"(
lattice: {size: [2, 2, 2, 8]}
action: {quarks: {light: {kappa: 0.13, mu: 0.5}}}
run: {seed: 5}
monitor:
  mesons:
    - {quarks: [light, light]}
    - {name: smeared, quarks: [light, light], smearing: {gaussian: {steps: 0}}}
    - {name: unitary, quarks: [light, {kappa: 0.13, mu_sigma: 0.9, mu_delta: 0.3}], source: {point: [0, 0, 0, 0]}}
  low_modes: {quark: light, count: 2}
  reweighting: {name: near, to: {light: {mu: 0.5000001}}}
)");
  const Words fields{"out/conf.0001", "out/conf.0002", "out/conf.0003"};
  ASSERT_TRUE(ends_with(trefoil(Words{"measure", "more.yaml"} + fields + backend_options()), 0));
  const Outcome outcome = trefoil(words_of("report --json --cut 1 --plateau 2,3 out more.measured"));
  const auto observables = nlohmann::json::parse(outcome.output)["observables"];
  const auto value = [&](const char* name) { return observables.at(name)["value"].get<double>(); };
  EXPECT_NEAR(value("mesons/light_light/mass"), value("pion_mass"), 1e-5);
  EXPECT_NEAR(value("mesons/light_light/decay_constant"), value("pion_decay_constant"), 1e-5);
  EXPECT_NEAR(value("mesons/smeared/decay_constant"), value("pion_decay_constant"), 1e-5);
  EXPECT_GT(value("mesons/unitary/D_mass"), value("mesons/unitary/K_mass"));
  EXPECT_GT(value("low_modes/light/lowest"), 0);
  EXPECT_NEAR(value("reweighting/near/plaquette"), value("plaquette"), 1e-6);
  EXPECT_NEAR(value("reweighting/near/effective_samples"), 3, 1e-6);
}

TEST_F(ReportOfFolders, WarnsOfAnAbandonedBranch) {
  ASSERT_TRUE(ends_with(run(light, {}), 0));
  EXPECT_EQ(occurrences(report({"out"}).dump(), "History"), 0);
  duplicate_file(folder / "out/conf.0001", folder / "conf.save");
  std::filesystem::rename(folder / "conf.save", folder / "out/conf.save");
  ASSERT_TRUE(ends_with(run(light, {"out", {"integrator.length=0.2", "run.save_every=0"}}), 0));
  const auto findings = report({"out"})["findings"];
  EXPECT_TRUE(std::ranges::any_of(findings, [](const auto& each) {
    return each["status"] == "warning" && occurrences(each["text"], "abandoned branch") > 0;
  })) << findings;
}

TEST_F(ReportOfFolders, SortsThemIntoReplicasMeasurementsAndAScan) {
  ASSERT_TRUE(ends_with(run(light, {"a"}), 0));
  ASSERT_TRUE(ends_with(run(light, {"b", {"run.seed=6"}}), 0));
  ASSERT_TRUE(ends_with(run(light, {"kappa=0.12", {"run.seed=7", "action.quarks.light.kappa=0.12"}}), 0));
  ASSERT_TRUE(ends_with(trefoil(Words{"measure", light, "a/conf.0001", "a/conf.0002", "--output", "flow",
                                      "--set", "monitor={flow: {every: 1, max_time: 0.05}}"} +
                                backend_options()),
                        0));
  const auto all = report({"flow", "b", "kappa=0.12", "a", "--output", "page"});
  EXPECT_EQ(all["observables"]["kappa=0.13/plaquette"]["samples"], 8);
  EXPECT_EQ(all["observables"]["kappa=0.13/Q"]["samples"], 2);
  EXPECT_EQ(all["scan"]["points"][0]["pcac_mass"], report({"kappa=0.12"})["observables"]["pcac_mass"]);
  EXPECT_TRUE(std::filesystem::exists(folder / "page/report.html"));
  EXPECT_EQ(report({"flow"})["observables"]["plaquette"]["samples"], 2);

  ASSERT_TRUE(ends_with(run(light, {"other", {"action.gauge.beta=5.6"}}), 0));
  EXPECT_TRUE(ends_with(trefoil({"report", "a", "other"}), 2, {"different physics", "beta (5.5 and 5.6)"}));
  EXPECT_TRUE(ends_with(trefoil({"report", "a", "a/"}), 2, {"count twice"}));

  // As tmLQCD's folders, which do not say.
  for (const char* name : {"a", "b", "kappa=0.12"}) std::filesystem::remove(folder / name / "run.h5");
  EXPECT_EQ(report({"--kappa", "0.13,0.13,0.12", "--mu", "0.5", "b", "a", "kappa=0.12"})["scan"],
            all["scan"]);
  EXPECT_TRUE(
      ends_with(trefoil({"report", "a", "b", "--kappa", "0.1,0.11,0.12"}), 2, {"3 values for 2 folders"}));
}

}  // namespace
}  // namespace trefoil::test
