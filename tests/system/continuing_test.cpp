// What a job accepts and refuses of the folder that it finds.
#include "io/ildg.h"
#include "results/run_file.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class Continuing : public ChainTest {
 protected:
  // Leaves conf.save after trajectory 3 and conf.previous after trajectory 2.
  void run_four() {
    for (const int done : {3, 4}) ASSERT_TRUE(ends_with(run(gauge, {"out", {length(done)}}), 0));
  }

  void expect_refusal(const std::string& input, const Words& settings, int exit_code, const Words& phrases) {
    const Contents before = files("out");
    EXPECT_TRUE(ends_with(run(input, {"out", settings + Words{length(6)}}), exit_code, phrases));
    EXPECT_TRUE(are_same(files("out"), before));
  }

  void expect_fall_back(const std::string& cause) {
    ASSERT_TRUE(ends_with(run(gauge, {"out", {length(5)}}), 0, {cause, "Falling back to out/conf.previous"}));
    expect_unbroken(gauge, "out");
  }
};

TEST_F(Continuing, RefusesAnotherChainAndShowsTheDifference) {
  ASSERT_TRUE(ends_with(run(quarks, {"out", {length(1)}}), 0));
  for (const std::string setting :
       {"lattice.size=[4, 4, 4, 8]", "lattice.theta=[0, 0, 0, 0]", "run.seed=5", "run.generator=ranlux",
        "run.first_trajectory=1", "action.gauge.beta=2.1", "action.gauge.type=dbw2",
        "action.quarks.light.kappa=0.11", "action.quarks.light.csw=1.3", "action.quarks.light.mu=1.4",
        "action.quarks.heavy.mu_sigma=2.5", "action.quarks.heavy.mu_delta=0.4"}) {
    const std::string key = setting.substr(0, setting.find('='));
    expect_refusal(quarks, {setting}, 2,
                   {"another chain", key + ": ", "-> " + setting.substr(key.size() + 1)});
  }
}

TEST_F(Continuing, AllowsAndRecordsAnotherWayOfSampling) {
  ASSERT_TRUE(ends_with(run(quarks, {"out", {length(1)}}), 0));
  const std::string split =
      "action.monomials=[{type: det, quark: light, level: 1}, {type: rational, quark: heavy, "
      "poles: [0, 2], level: 1}, {type: correction, quark: heavy}]";
  const Words changed{length(3),
                      "integrator.length=0.1",
                      "solver.tolerance.force=1e-6",
                      "action.quarks.heavy.rational.range=[0.1, 4]",
                      "monitor.flow.max_time=0.2",
                      split};
  ASSERT_TRUE(ends_with(run(quarks, {"out", changed}), 0, {"changed: integrator.length: 0.2 -> 0.1"}));
  const RunFile file = read_run_file(folder / "out/run.h5");
  ASSERT_EQ(file.jobs.size(), 2U);
  EXPECT_EQ(file.jobs[1].first_trajectory, 1);
  EXPECT_EQ(occurrences(file.jobs[1].changes, "integrator.length: 0.2 -> 0.1"), 1);
  EXPECT_EQ(occurrences(read_file(folder / "out/output.data"), "# trajectory"), 2);
  EXPECT_EQ(rows("out/output.data")[0].size(), rows("out/output.data")[1].size() + 2);
}

TEST_F(Continuing, ACompleteChainIsLeftAsItIs) {
  run_four();
  const Contents before = files("out");
  for (const int total : {4, 2})
    EXPECT_TRUE(ends_with(run(gauge, {"out", {length(total)}}), 0, {"complete"}));
  EXPECT_TRUE(are_same(files("out"), before));
}

TEST_F(Continuing, AChainWithoutATrajectoryTakesAnyInput) {
  ASSERT_TRUE(ends_with(run(gauge, {"out", {length(0), "action.gauge.beta=1"}}), 0));
  ASSERT_TRUE(ends_with(run(gauge, {}), 0));
  expect_unbroken(gauge, "out");
}

TEST_F(Continuing, DoesNotNeedTheStartFileAgain) {
  std::filesystem::copy(data_path("runs/nf211-stored/conf.0000"), folder / "start");
  const Words start{"run.start={file: start}"};
  ASSERT_TRUE(ends_with(run(gauge, {"out", start + Words{length(1)}}), 0));
  std::filesystem::remove(folder / "start");
  EXPECT_TRUE(ends_with(run(gauge, {"out", start}), 0));
}

TEST_F(Continuing, KeepsAllBitsWhenConfigurationsHave32) {
  const Words single{"run.save_precision=32"};
  for (const int done : {3, 5}) ASSERT_TRUE(ends_with(run(gauge, {"out", single + Words{length(done)}}), 0));
  EXPECT_EQ(read_ildg_header(folder / "out/conf.0002").storage.precision, 32);
  EXPECT_EQ(read_ildg_header(folder / "out/conf.save").storage.precision, 64);
  expect_unbroken(gauge, "out", single);
}

TEST_F(Continuing, FallsBackFromAFlippedBitInTheLinks) {
  run_four();
  flip_bit("out/conf.save", 100'000);
  const std::string damaged = read_file(folder / "out/conf.save");
  expect_fall_back("checksum");
  EXPECT_TRUE(read_file(folder / "out/conf.save.damaged") == damaged);
}

TEST_F(Continuing, FallsBackFromAFlippedBitInTheGeneratorState) {
  run_four();
  flip_bit("out/conf.save",
           static_cast<std::int64_t>(read_file(folder / "out/conf.save").find("</generatorState>")) - 1);
  expect_fall_back("provenance record fails its checksum");
}

TEST_F(Continuing, FallsBackFromATruncatedCheckpoint) {
  run_four();
  std::filesystem::resize_file(folder / "out/conf.save", 50'000);
  expect_fall_back("truncated");
}

TEST_F(Continuing, FallsBackFromAMissingCheckpoint) {
  run_four();
  std::filesystem::remove(folder / "out/conf.save");
  expect_fall_back("out/conf.save is missing");
}

TEST_F(Continuing, WithNoGoodCheckpointStopsAndCanGoOnFromAConfiguration) {
  run_four();
  flip_bit("out/conf.save", 100'000);
  flip_bit("out/conf.previous", 100'000);
  expect_refusal(gauge, {}, 1,
                 {"no checkpoint is good", "out/conf.save is damaged", "out/conf.previous is damaged"});
  std::filesystem::remove(folder / "out/conf.save");
  std::filesystem::remove(folder / "out/conf.previous");
  expect_refusal(gauge, {}, 2, {"has no checkpoint but holds results"});
  std::filesystem::copy(folder / "out/conf.0002", folder / "out/conf.save");
  ASSERT_TRUE(ends_with(run(gauge, {"out", {length(5)}}), 0));
  expect_unbroken(gauge, "out");
}

TEST_F(Continuing, SetsADamagedRunH5Aside) {
  run_four();
  std::filesystem::resize_file(folder / "out/run.h5", 3000);
  ASSERT_TRUE(ends_with(run(gauge, {"out", {length(5)}}), 0, {"out/run.h5.damaged", "starts anew"}));
  EXPECT_EQ(trajectories_in("out"), 5);
  EXPECT_EQ(read_run_file(folder / "out/run.h5").series.at("dH").trajectories, std::vector<std::int64_t>{4});
}

TEST_F(Continuing, NeverOverwritesANumberedConfiguration) {
  run_four();
  const std::string other = read_file(folder / "out/conf.0002");
  write_file(folder / "out/conf.0004", other);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_TRUE(
        ends_with(run(gauge, {"out", {length(6)}}), 1, {"out/conf.0004 exists and holds another field"}));
    EXPECT_TRUE(read_file(folder / "out/conf.0004") == other);
  }
  std::filesystem::remove(folder / "out/conf.0004");
  ASSERT_TRUE(ends_with(run(gauge, {"out", {length(6)}}), 0));
  expect_unbroken(gauge, "out");
}

TEST_F(Continuing, LeavesAFolderOfTmlqcdAlone) {
  std::filesystem::copy(data_path("runs/gauge-wilson/expected"), folder / "out");
  write_file(folder / "out/nstore_counter", "8 4 conf.save\n");
  expect_refusal(gauge, {}, 2, {"a folder of tmLQCD's", "trefoil import"});
  EXPECT_FALSE(std::filesystem::exists(folder / "out/trefoil.log"));
  std::filesystem::remove(folder / "out/nstore_counter");
  expect_refusal(gauge, {}, 2, {"out/conf.save is not a checkpoint of trefoil's"});
  std::filesystem::remove(folder / "out/conf.save");
  expect_refusal(gauge, {}, 2, {"holds results, such as out/output.data"});
}

TEST_F(Continuing, ABranchTakesEveryAcceptStepOnlyIfItAsks) {
  run_four();
  const Words parents{"run.thermalise=50", "run.seed=13"};
  const Outcome plain = run(gauge, {"plain", parents + Words{"run.start.file=out/conf.0002"}});
  EXPECT_EQ(occurrences(plain.log, "thermalising"), 3) << plain.log;
  for (const int done : {1, 3}) {
    const Outcome branch =
        run(gauge, {"branch", parents + Words{"run.branch_from=out/conf.0002", length(done)}});
    ASSERT_TRUE(ends_with(branch, 0));
    EXPECT_EQ(occurrences(branch.log, "thermalising"), 0) << branch.log;
  }
  expect_unbroken(gauge, "branch", {"run.start.file=out/conf.0002", "run.thermalise=0", "run.seed=13"});
}

TEST_F(Continuing, ABranchWithItsParentsSeedGetsAWarning) {
  run_four();
  const std::string start = "run.start={file: out/conf.0002}";
  EXPECT_TRUE(ends_with(run(gauge, {"twin", {start}}), 0, {"out/conf.0002 was made with this seed"}));
  const Outcome other = run(gauge, {"other", {start, "run.seed=13"}});
  EXPECT_TRUE(ends_with(other, 0));
  EXPECT_EQ(occurrences(other.log, "this seed"), 0);
}

}  // namespace
}  // namespace trefoil::test
