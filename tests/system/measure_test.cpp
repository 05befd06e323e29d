// `measure` as a batch job.
#include <fmt/core.h>

#include <csignal>
#include <random>
#include <thread>

#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

namespace fs = std::filesystem;

class MeasureJobs : public ChainTest {
 protected:
  static Launch measuring(const std::string& input, const std::string& output, const Words& arguments) {
    return {Words{program(), "measure", input, "--output", output, "--set", tiny} + backend_options() +
            arguments};
  }
  Outcome measure(const std::string& input, const std::string& output, const Words& arguments) const {
    return execute(measuring(input, output, arguments));
  }

  // conf.0001 and on, in the folder `out`.
  Words make_configurations(int count, const std::string& input = gauge) const {
    EXPECT_TRUE(
        ends_with(run(input, {"out", {tiny, length(count + 1), "run.save_every=1", "monitor={}"}}), 0));
    Words names;
    for (int n = 1; n <= count; ++n) names.push_back(fmt::format("out/conf.{:04}", n));
    return names;
  }

  void expect_as_in_one_call(const std::string& input, const std::string& output,
                             const Words& arguments) const {
    ASSERT_TRUE(ends_with(measure(input, "whole", arguments), 0));
    EXPECT_TRUE(are_same(results(output), results("whole")));
  }
};

TEST_F(MeasureJobs, SkipWhatIsDoneAndFillGaps) {
  const Words all = make_configurations(5);
  ASSERT_TRUE(ends_with(measure(quarks, "m", {all[1], all[3]}), 0));
  ASSERT_TRUE(ends_with(measure(quarks, "m", {all[4], all[2]}), 0));
  fs::remove(folder / "m/gradflow.000004");
  const Outcome rest = measure(quarks, "m", all);
  ASSERT_TRUE(ends_with(rest, 0, {"3 of 5 configurations are done", "trajectory 1,", "trajectory 4,"}));
  expect_as_in_one_call(quarks, "m", all);
  const Contents before = files("m");
  EXPECT_TRUE(ends_with(measure(quarks, "m", all), 0, {"5 of 5"}));
  EXPECT_TRUE(are_same(files("m"), before));
}

TEST_F(MeasureJobs, StopBeforeTheWallTimeAndOnAStopFile) {
  const Words all = make_configurations(3);
  const Words hurried = all + Words{"--set", "run.wall_time=0.1s"};
  EXPECT_TRUE(ends_with(measure(gauge, "m", hurried), 75, {"2 configurations left: the wall time"}));
  write_file(folder / "m/stop", "");
  EXPECT_TRUE(ends_with(measure(gauge, "m", all), 75, {"2 configurations left: there is a stop file"}));
  fs::remove(folder / "m/stop");
  EXPECT_TRUE(ends_with(measure(gauge, "m", all), 0));
  expect_as_in_one_call(gauge, "m", all);
}

TEST_F(MeasureJobs, KilledTwentyTimesOverFiftyConfigurationsGiveTheFilesOfOneCall) {
  const Words all = make_configurations(50);
  const Words arguments = all + Words{"--set", "monitor.spectrum=null", "--set", "monitor.pion_norm=null"};
  std::mt19937 random(2026);
  fs::create_directory(folder / "m");
  int inside_writes = 0;
  int kill = 0;
  // On a busy machine the jobs can outrun this test, which must leave them something to do.
  for (; kill < 20 && !fs::exists(folder / "m/gradflow.000042"); ++kill) {
    Process process(folder.path(), measuring(quarks, "m", arguments));
    ASSERT_TRUE(process.wait_for_log(kill % 4 == 0 ? "back end" : "measured "));
    if (kill % 2 == 1) process.wait_until([&] { return fs::exists(folder / "m/.run.h5.tmp"); });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (kill % 2 == 1 ? 1'000 : 15'000)));
    process.signal_ranks(SIGKILL);
    ASSERT_TRUE(ends_with(process.finish(), 128 + SIGKILL));
    inside_writes += fs::exists(folder / "m/.run.h5.tmp") ? 1 : 0;
  }
  fmt::print("{} kills, {} inside writes of run.h5\n", kill, inside_writes);
  ASSERT_TRUE(ends_with(measure(quarks, "m", arguments), 0));
  EXPECT_EQ(rows("m/polyakovloop_dir0").size(), 50U);
  expect_as_in_one_call(quarks, "m", arguments);
}

TEST_F(MeasureJobs, LeaveOutCheckpointsOffTheGridUnlessThereIsNothingElse) {
  ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny, length(4)}}), 0));
  EXPECT_TRUE(ends_with(measure(gauge, "m", {"out/conf.0002", "out/conf.previous", "out/conf.save"}), 0,
                        {"out/conf.save is left out"}));
  EXPECT_EQ(rows("m/polyakovloop_dir0").size(), 1U);
  EXPECT_TRUE(ends_with(measure(gauge, "m", {"out/conf.save"}), 0, {"trajectory 3,"}));
}

TEST_F(MeasureJobs, NeedNoActionForGaugeMonitorsNorAnIntegratorForQuarks) {
  const Words all = make_configurations(1, quarks);
  write_file(folder / "flow.yaml", "monitor: {flow: {every: 1, step: 0.05, max_time: 0.1}}");
  write_file(folder / "pion.yaml",
             "action: {quarks: {light: {kappa: 0.1, csw: 1.2, mu: 1.5}}}\n"
             "run: {seed: 11}\nsolver: {tolerance: {action: 1e-8}}\nmonitor: {correlators: {every: 1}}");
  ASSERT_TRUE(ends_with(measure(quarks, "whole", all), 0));
  for (const auto& [name, file] : {std::pair{"flow", "gradflow.000001"}, {"pion", "onlinemeas.000001"}}) {
    const std::string input = name + std::string(".yaml");
    const Outcome outcome = measure(input, name, all);
    ASSERT_TRUE(ends_with(outcome, 0));
    EXPECT_EQ(occurrences(outcome.log, "warning"), 0) << outcome.log;
    EXPECT_EQ(read_file(folder / name / file), read_file(folder / "whole" / file));
    EXPECT_TRUE(ends_with(measure(input, name, all), 0, {"1 of 1"}));
    EXPECT_TRUE(ends_with(trefoil({"check", input, "--set", tiny}), 0));
    EXPECT_TRUE(ends_with(run(input, {"chain", {tiny}}), 2, {input + ":", "missing"}));
  }
}

TEST_F(MeasureJobs, WarnOfOtherSeaQuarks) {
  const Words all = make_configurations(2, quarks);
  EXPECT_TRUE(ends_with(measure(quarks, "m", all + Words{"--set", "action.quarks.light.kappa=0.11"}), 0,
                        {"sea quarks are not those of out/conf.0001 and 1 more, made with kappa 0.1,"}));
}

TEST_F(MeasureJobs, MixNeitherSettingsNorChains) {
  const Words all = make_configurations(2);
  ASSERT_TRUE(ends_with(measure(quarks, "m", {all[0]}), 0));
  const Contents before = files("m");
  for (const std::string setting : {"monitor.flow.step=0.02", "action.quarks.light.mu=1", "run.seed=3",
                                    "monitor.polyakov=null", "lattice.theta=[0,0,0,0]"}) {
    EXPECT_TRUE(ends_with(measure(quarks, "m", all + Words{"--set", setting}), 2,
                          {"other settings", setting.substr(0, setting.find('='))}));
  }
  ASSERT_TRUE(ends_with(run(gauge, {"other", {tiny, "run.seed=1", "run.save_every=1"}}), 0));
  EXPECT_TRUE(ends_with(measure(quarks, "m", {"other/conf.0001", "other/conf.0002"}), 2, {"another field"}));
  EXPECT_TRUE(are_same(files("m"), before));
  const Words harmless{"--set", "monitor.spectrum.every=7", "--set", "monitor.forces=null",
                       "--set", "integrator.length=1",      "--set", "solver.max_iterations=999"};
  EXPECT_TRUE(ends_with(measure(quarks, "m", all + harmless), 0));
}

TEST_F(MeasureJobs, GoOnPastADamagedConfiguration) {
  const Words all = make_configurations(3);
  flip_bit(all[1], 15'000);
  EXPECT_TRUE(ends_with(measure(gauge, "m", all), 1, {"all is measured but out/conf.0002 is damaged"}));
  expect_as_in_one_call(gauge, "m", {all[0], all[2]});
}

TEST_F(MeasureJobs, MeasureAgainWhatADamagedRunH5HasLost) {
  const Words all = make_configurations(2);
  ASSERT_TRUE(ends_with(measure(gauge, "m", all), 0));
  fs::resize_file(folder / "m/run.h5", 3000);
  EXPECT_TRUE(ends_with(measure(gauge, "m", all), 0, {"m/run.h5.damaged"}));
  expect_as_in_one_call(gauge, "m", all);
}

#if TREFOIL_MPI
TEST_F(MeasureJobs, MayChangeTheirRanks) {
  const Words all = make_configurations(3);
  ASSERT_TRUE(ends_with(measure(gauge, "m", {all[1]}), 0));
  EXPECT_TRUE(ends_with(execute({launcher(2) + measuring(gauge, "m", all).command}), 0, {"1 of 3"}));
  expect_as_in_one_call(gauge, "m", all);
}
#endif

}  // namespace
}  // namespace trefoil::test
