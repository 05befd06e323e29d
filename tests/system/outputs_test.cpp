// What `run`, `measure` and `inspect` write.
#include <fmt/core.h>

#include <cmath>

#include "io/inspection.h"
#include "results/run_file.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class Outputs : public ChainTest {
 protected:
  Outcome measure(const std::string& input, const std::string& output, const Words& arguments) const {
    return trefoil(Words{"measure", input, "--output", output} + backend_options() + arguments);
  }
};

TEST_F(Outputs, RunH5HoldsTheSeriesAndTheJob) {
  const Outcome outcome = run(quarks, {"out", {"action.monomials.0.name=det"}});
  ASSERT_TRUE(ends_with(outcome, 0, {"back end", "trajectory 2: plaquette", "not accounted for"}));
  EXPECT_EQ(read_file(folder / "out/trefoil.log"), outcome.log);
  const RunFile file = read_run_file(folder / "out/run.h5");
  const auto values = [&](const std::string& name) { return file.series.at(name).values; };
  EXPECT_EQ(values("thermalising"), (std::vector<double>{1, 0, 0}));
  EXPECT_EQ(file.series.at("monomials/det/force_mean").trajectories, (std::vector<std::int64_t>{0, 2}));
  const std::vector<Words> table = rows("out/output.data");
  for (std::size_t i = 0; i < 3; ++i) {
    EXPECT_EQ(table.at(i)[1], fmt::format("{:.12f}", values("plaquette").at(i)));
    EXPECT_EQ(std::stod(table[i][7]),
              values("monomials/det/force_iterations").at(i));  // after the correction
    double shares = values("kinetic_change").at(i);
    for (const auto& [name, series] : file.series)
      shares += name.ends_with("action_change") ? series.values.at(i) : 0;
    EXPECT_NEAR(shares, values("dH").at(i), 1e-9);
  }
  ASSERT_EQ(file.jobs.size(), 1U);
  EXPECT_EQ(file.jobs[0].version + "\n", trefoil({"--version"}).output);
  EXPECT_EQ(file.jobs[0].input, trefoil({"inspect", "--input", "out/conf.0002"}).output);
  EXPECT_EQ(file.jobs[0].profile.at(0).name, "job");
}

TEST_F(Outputs, TheLogQuotesNoGpuMemoryOnTheCpu) {
  EXPECT_TRUE(ends_with(trefoil({"run", gauge, "--backend", "cpu"}), 0, {"each with 4x4x4x4 sites\n"}));
}

TEST_F(Outputs, ConfigurationsAreNumberedByTrajectory) {
  ASSERT_TRUE(
      ends_with(run(gauge, {"out", {"run.first_trajectory=10", length(4), "run.ensemble=etmc/cA"}}), 0));
  const std::vector<Words> table = rows("out/output.data");
  for (const auto& [name, row] : {std::pair{"conf.0010", 0}, {"conf.0012", 2}, {"conf.save", 3}}) {
    const Inspection found = inspect_configuration(folder / "out" / name);
    EXPECT_NEAR(found.plaquette, std::stod(table.at(row)[1]), 1e-12);
    EXPECT_EQ(found.header.labels.logical_file_name, fmt::format("lfn://etmc/cA/conf.00{}", 10 + row));
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "out/conf.0011"));
}

TEST_F(Outputs, OnlyForeignAnd32BitStartsAreProjected) {
  const std::string foreign =
      std::filesystem::absolute(data_path("runs/gauge-iwasaki-noncubic/expected/conf.save"));
  const Words size{"lattice.size=[4,6,8,10]", length(0)};
  ASSERT_TRUE(ends_with(run(gauge, {"a", size + Words{"run.start.file=" + foreign}}), 0));
  EXPECT_GT(inspect_configuration(foreign).distance_from_su3, 1e-8);
  EXPECT_LT(inspect_configuration(folder / "a/conf.save").distance_from_su3, 1e-14);
  ASSERT_TRUE(ends_with(run(gauge, {"b", size + Words{"run.start.file=a/conf.save"}}), 0));
  EXPECT_TRUE(links_of("a/conf.save") == links_of("b/conf.save"));
}

TEST_F(Outputs, MeasureGivesWhatTheRunGaveAlsoAfterARejection) {
  const Words every{"run.save_every=1", "monitor.correlators.every=1", "monitor.pion_norm.every=1",
                    "monitor.flow.every=1", "monitor.spectrum.every=1"};
  // With a length of 1, its single step is rejected.
  ASSERT_TRUE(ends_with(run(quarks, {"out", every + Words{length(2), "run.thermalise=2"}}), 0));
  ASSERT_TRUE(
      ends_with(run(quarks, {"out", every + Words{length(4), "integrator.length=1"}}), 0, {"rejected"}));
  ASSERT_TRUE(ends_with(measure(quarks, "later", {"out/conf.0002", "out/conf.0001", "out/conf.0001"}), 0));
  const Contents online = files("out");
  Contents offline = files("later");
  offline.erase("run.h5");
  EXPECT_EQ(offline.size(), 10U);
  for (const auto& [name, text] : offline) EXPECT_EQ(occurrences(online.at(name), text), 1) << name;
  EXPECT_EQ(read_run_file(folder / "later/run.h5").series.at("plaquette").trajectories,
            (std::vector<std::int64_t>{1, 2}));
}

TEST_F(Outputs, MeasureDoublesNoRowAndKeepsOutOfAChain) {
  ASSERT_TRUE(ends_with(run(gauge, {"out", {length(5)}}), 0));
  const Contents chain = files("out");
  EXPECT_TRUE(ends_with(measure(gauge, "out", {"out/conf.0002"}), 2, {"holds a chain"}));
  EXPECT_TRUE(are_same(files("out"), chain));
  EXPECT_TRUE(ends_with(measure(gauge, "later", {"out/conf.0002"}), 0));
  EXPECT_TRUE(ends_with(measure(gauge, "later", {"out/conf.0002"}), 0, {"done already"}));
  EXPECT_TRUE(ends_with(measure(gauge, "later", {"out/conf.0004", "out/conf.save"}), 0));
  EXPECT_EQ(rows("later/polyakovloop_dir0").size(), 2U);
  EXPECT_TRUE(ends_with(measure(gauge, "none", {"--set", "monitor={}", "out/conf.0002"}), 2, {"no monitor"}));
}

TEST_F(Outputs, MeasureTakesTheCheckpointOverIts32BitCopyAndRefusesAnotherField) {
  const Words single{"run.save_precision=32"};
  ASSERT_TRUE(ends_with(run(gauge, {"out", single}), 0));
  EXPECT_TRUE(ends_with(measure(gauge, "a", {"out/conf.0002", "out/conf.save", "out/conf.0002"}), 0,
                        {"out/conf.save: trajectory 2"}));
  EXPECT_EQ(rows("a/polyakovloop_dir0"), std::vector<Words>{rows("out/polyakovloop_dir0").back()});
  ASSERT_TRUE(ends_with(run(gauge, {"other", single + Words{"run.seed=1"}}), 0));
  for (const char* other : {"other/conf.0002", "other/conf.save"}) {
    EXPECT_TRUE(ends_with(measure(gauge, "b", {"out/conf.0002", other}), 2, {"both of trajectory 2"}));
  }
}

TEST_F(Outputs, InspectGivesACatalogueEntryAndGoesOnAfterADamagedFile) {
  ASSERT_TRUE(ends_with(run(gauge, {}), 0));
  write_file(folder / "payload", links_of("out/conf.0002"));
  const std::string cksum = words_of(execute({{"cksum", "payload"}}).output).at(0);
  const Outcome outcome = trefoil({"inspect", "--json", "payload", "out/conf.0002"});
  EXPECT_TRUE(ends_with(outcome, 1, {"payload is not a LIME file"}));
  for (const std::string& entry :
       Words{R"("ok": false)", R"("cksum": )" + cksum + ",", R"("markov_step": 2,)",
             R"("logical_file_name": "lfn://trefoil/conf.0002")", R"("precision": 64,)",
             R"("code": "trefoil )", R"("plaquette": 0.)"}) {
    EXPECT_EQ(occurrences(outcome.output, entry), 1) << entry << " in " << outcome.output;
  }
}

}  // namespace
}  // namespace trefoil::test
