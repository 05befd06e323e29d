// Stopping cleanly, and what a job does meanwhile.
#include <fmt/core.h>

#include <csignal>
#include <ctime>

#include "io/ildg.h"
#include "results/run_file.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class Stopping : public ChainTest {
 protected:
  void expect_clean_stop(const Outcome& outcome, const std::string& reason) {
    ASSERT_TRUE(ends_with(outcome, 75, {reason, "trajectories left"}));
    const int done = trajectories_in("out");
    EXPECT_GT(done, 0);
    EXPECT_EQ(read_ildg_header(folder / "out/conf.save").labels.trajectory(), done - 1);
    std::filesystem::remove(folder / "out/stop");
    ASSERT_TRUE(ends_with(run(gauge, {"out", {length(done + 2)}}), 0));
    expect_unbroken(gauge, "out");
  }

  void expect_stop_on(int signal, const std::string& name) {
    Process process(folder.path(), job(gauge, {"out", {endless}}));
    ASSERT_TRUE(process.wait_for_log("trajectory 2:"));
    process.signal_ranks(signal);
    expect_clean_stop(process.finish(), name);
  }
};

TEST_F(Stopping, OnSigusr1) { expect_stop_on(SIGUSR1, "SIGUSR1"); }
TEST_F(Stopping, OnSigterm) { expect_stop_on(SIGTERM, "SIGTERM"); }
TEST_F(Stopping, OnSigint) { expect_stop_on(SIGINT, "SIGINT"); }

TEST_F(Stopping, OnAStopFileUntilItIsRemoved) {
  Process process(folder.path(), job(gauge, {"out", {endless}}));
  ASSERT_TRUE(process.wait_for_log("trajectory 2:"));
  write_file(folder / "out/stop", "");
  const Outcome stopped = process.finish();
  const int done = trajectories_in("out");
  EXPECT_TRUE(ends_with(run(gauge, {"out", {endless}}), 75, {"remove out/stop"}));
  EXPECT_EQ(trajectories_in("out"), done);
  expect_clean_stop(stopped, "stop file");
}

TEST_F(Stopping, BeforeTheGivenWallTime) {
  expect_clean_stop(run(gauge, {"out", {endless, "run.wall_time=1s"}}), "wall time");
}

TEST_F(Stopping, BeforeTheEndOfTheSlurmJobIfThatIsSooner) {
  Launch launch = job(gauge, {"out", {endless, "run.wall_time=24h"}});
  launch.environment = {fmt::format("SLURM_JOB_END_TIME={}", std::time(nullptr) + 1)};
  expect_clean_stop(execute(launch), "wall time");
}

TEST_F(Stopping, IsNotNeededAfterTheLastTrajectory) {
  EXPECT_TRUE(ends_with(run(gauge, {"out", {length(1), "run.wall_time=1s"}}), 0, {"complete"}));
}

TEST_F(Stopping, ASecondJobIsRefusedAndRunH5CanBeRead) {
  Process process(folder.path(), job(gauge, {"out", {endless}}));
  ASSERT_TRUE(process.wait_for_log("trajectory 6:"));
  EXPECT_TRUE(ends_with(run(gauge, {"out", {endless}}), 1, {"another job is running in out"}));
  EXPECT_GE(read_run_file(folder / "out/run.h5").series.at("plaquette").values.size(), 3U);
  process.signal_ranks(SIGUSR1);
  expect_clean_stop(process.finish(), "SIGUSR1");
}

#if TREFOIL_MPI
TEST_F(Stopping, AllRanksOnASignalToOne) {
  Process process(folder.path(), job(gauge, {"out", {endless}, 2}));
  ASSERT_TRUE(process.wait_for_log("trajectory 2:"));
  kill(process.ranks().back(), SIGUSR1);
  expect_clean_stop(process.finish(), "SIGUSR1");
}

TEST_F(Stopping, ARankThatStallsIsNamedSoonAfterTheWallTime) {
  Process process(folder.path(), job(gauge, {"out", {endless, "run.wall_time=15s"}, 2}));
  ASSERT_TRUE(process.wait_for_log("trajectory 2:"));
  kill(process.ranks().back(), SIGSTOP);
  EXPECT_TRUE(ends_with(process.finish(), 1, {"has stood still", ": rank ", "is not answering"}));
}
#endif

class LongJob : public ChainTest {
 protected:
  struct Usage {
    std::ptrdiff_t open_files = 0;
    std::int64_t host_kibibytes = 0;
    int rejections = 0;
    std::string device_memory;
  };

  // Saves open files for a moment, so the count is the least over the last trajectories.
  Usage usage(const std::string& input, int trajectories) {
    const std::string output = std::to_string(trajectories);
    Process process(folder.path(), job(input, {output, {length(trajectories), "run.thermalise=5"}}));
    process.wait_for_log(fmt::format("trajectory {}:", trajectories - 10));
    const std::string descriptors = fmt::format("/proc/{}/fd", process.ranks().front());
    Usage used{.open_files = 1 << 20, .device_memory = ""};
    process.wait_until([&] {
      std::error_code ignored;
      const auto count = std::distance(std::filesystem::directory_iterator(descriptors, ignored), {});
      if (trajectories_in(output) == trajectories) return true;
      used.open_files = std::min(used.open_files, count);
      return false;
    });
    const Outcome outcome = process.finish();
    EXPECT_TRUE(ends_with(outcome, 0));
    used.rejections = occurrences(outcome.log, "rejected");
    used.host_kibibytes = outcome.peak_kibibytes;
    for (const std::string& line : lines_of(outcome.log)) {
      if (line.starts_with("peak memory:")) used.device_memory = line.substr(0, line.find(','));
    }
    fmt::print("{} trajectories: {} open files, {} KiB on the host, {}\n", trajectories, used.open_files,
               used.host_kibibytes, used.device_memory);
    return used;
  }
};

TEST_F(LongJob, KeepsItsMemoryAndOpenFilesFlat) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds freed memory back";
#endif
  const std::string input = is_long_test() ? quarks : gauge;
  const Usage early = usage(input, is_long_test() ? 50 : 40);
  const Usage late = usage(input, is_long_test() ? 500 : 120);
  EXPECT_GT(late.rejections, 0);
  EXPECT_LE(late.open_files, early.open_files + 3);
  EXPECT_LE(late.host_kibibytes, early.host_kibibytes + 2048);
  EXPECT_NE(early.device_memory, "");
  EXPECT_EQ(late.device_memory, early.device_memory);
}

}  // namespace
}  // namespace trefoil::test
