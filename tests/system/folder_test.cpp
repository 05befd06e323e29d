// A job writes only into the folder that it locked, and any path will do for it.
#include <sys/inotify.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "results/folder_lock.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

namespace fs = std::filesystem;

class LockedFolder : public ChainTest {
 protected:
  Launch endless_job(int ranks = 1) const { return job(gauge, {"out", {tiny, endless}, ranks}); }

  void expect_whole_chain(const std::string& output) {
    ASSERT_TRUE(ends_with(run(gauge, {output, {tiny, length(trajectories_in(output) + 1)}}), 0));
    expect_unbroken(gauge, output, {tiny});
  }

  // The first job sleeps while its folder is moved and another chain takes the name.
  void expect_renaming_to_mix_nothing(int ranks) {
    Process first(folder.path(), job(gauge, {"out", {tiny, endless}, ranks}));
    ASSERT_TRUE(first.wait_for_log("trajectory 3:"));
    first.signal_ranks(SIGSTOP);
    fs::rename(folder / "out", folder / "moved");
    ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny, "run.seed=2"}}), 0));
    const Contents second = files("out");
    first.signal_ranks(SIGCONT);
    EXPECT_TRUE(ends_with(first.finish(), 1, {"out is no longer the folder", "/moved"}));
    EXPECT_TRUE(are_same(files("out"), second));
    expect_unbroken(gauge, "moved", {tiny});
  }
};

TEST_F(LockedFolder, OutlastsAPurgeOfTheLock) {
  Process first(folder.path(), endless_job());
  ASSERT_TRUE(first.wait_for_log("trajectory 3:"));
  first.signal_ranks(SIGSTOP);
  fs::remove(folder / "out/trefoil.lock");
  EXPECT_TRUE(ends_with(execute(endless_job()), 1, {"another job is running in out"}));
  first.signal_ranks(SIGCONT);
  ASSERT_TRUE(first.wait_for_log("made it anew")) << first.log();
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::days(60);
  fs::last_write_time(folder / "out/trefoil.lock", long_ago);
  ASSERT_TRUE(first.wait_until([&] { return fs::last_write_time(folder / "out/trefoil.lock") > long_ago; }))
      << first.log();
  first.signal_ranks(SIGUSR1);
  EXPECT_TRUE(ends_with(first.finish(), 75));
  expect_whole_chain("out");
}

TEST_F(LockedFolder, OutlastsAPurgeAtAnyMoment) {
  fs::create_directory(folder / "out");
  const fs::path path = folder / "out/trefoil.lock";
  FolderLock lock(path);
  const std::jthread purge([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) fs::remove(path);
  });
  for (int i = 0; i < 5000; ++i) ASSERT_NO_THROW(lock.confirm());
}

// As on another node, where the file system's locks do not reach.
TEST_F(LockedFolder, IsLeftToAJobThatHasWrittenItsNameInTheLock) {
  Process first(folder.path(), endless_job());
  ASSERT_TRUE(first.wait_for_log("trajectory 3:"));
  replace_file(folder / "out/trefoil.lock", "process 1 on another node\n");
  const int done = trajectories_in("out");
  EXPECT_TRUE(ends_with(first.finish(), 1, {"out/trefoil.lock is no longer this job's"}));
  EXPECT_LE(trajectories_in("out"), done + 1);
  expect_whole_chain("out");
}

TEST_F(LockedFolder, MayBeRenamed) { expect_renaming_to_mix_nothing(1); }
#if TREFOIL_MPI
TEST_F(LockedFolder, MayBeRenamedUnderTwoRanks) { expect_renaming_to_mix_nothing(2); }
#endif

TEST_F(LockedFolder, SharesNoRowsWithACopyMadeOfLinks) {
  ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny}}), 0));
  const Contents original = files("out");
  fs::copy(folder / "out", folder / "copy",
           fs::copy_options::recursive | fs::copy_options::create_hard_links);
  expect_whole_chain("copy");
  EXPECT_TRUE(are_same(files("out"), original));
}

TEST_F(LockedFolder, HasItsCheckpointAtEveryMoment) {
  ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny, length(0), "run.seed=2"}}), 0));
  const int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  ASSERT_GE(inotify_add_watch(watch, (folder / "out").c_str(), IN_MOVED_FROM | IN_DELETE), 0);
  ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny, length(4)}}), 0));
  fs::resize_file(folder / "out/conf.save", 100);
  ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny, length(5)}}), 0, {"Falling back"}));
  std::string events(1 << 16, '\0');
  ASSERT_GT(read(watch, events.data(), events.size()), 0);
  close(watch);
  EXPECT_GT(occurrences(events, ".conf.save.tmp"), 2);
  EXPECT_EQ(occurrences(events, std::string("conf.save") + '\0'), 0);
}

class AnyPath : public ChainTest {
 protected:
  const Words names_{"beta=5.7", "a b:c'd\"e", "$(false);*%j\\", "x]]>&<y>", "tab\tand\nline\r", "caf\xe9 β"};
};

TEST_F(AnyPath, GoesIntoACheckpointThatTheNextJobReads) {
  ASSERT_TRUE(ends_with(run(gauge, {"out", {tiny}}), 0));
  for (const std::string& name : names_) {
    fs::create_directory(folder / name);
    fs::copy(folder / gauge, folder / name);
    fs::copy(folder / "out/conf.save", folder / name / "start");
    for (const int total : {1, 2}) {
      const Words settings{tiny, "run.start={file: start}", length(total)};
      EXPECT_TRUE(ends_with(run(name + "/" + gauge, {name + "/out", settings}), 0)) << name;
    }
  }
}

// SLURM's two commands are stood in for by scripts that run the job at once.
TEST_F(AnyPath, LetsAChainOfSlurmJobsReachItsEnd) {
  for (const std::string command : {"sbatch", "srun", "squeue"}) {
    write_file(folder / command, "#!/bin/bash\nwhile [[ $1 == -* ]]; do shift; done\nSLURM_JOB_ID=1 " +
                                     std::string(command == "sbatch" ? "bash" : "") + " \"$@\"\n");
    fs::permissions(folder / command, fs::perms::owner_all);
  }
  const auto chain = [&](const Words& arguments) {
    const Words options = backend_options() + Words{"--set", tiny, "--set", "run.wall_time=0.1s"};
    return execute({Words{fs::absolute(data_path("../../scripts/slurm/chain"))} + arguments + options,
                    {"TREFOIL=" + program(), "PATH=" + folder.path().string() + ":" + std::getenv("PATH")}});
  };
  for (const std::string& name : names_) {
    const Outcome outcome = chain({"generic", gauge, name, "--", "--set", "run.save_every=1"});
    EXPECT_EQ(trajectories_in(name), 3) << outcome.output << outcome.log;
    EXPECT_EQ(occurrences(outcome.output, "submitting the next job"), 2) << name;
  }
  const Outcome outcome =
      chain({"--measure", "generic", gauge, "t=1", "--", "beta=5.7/conf.0001", "beta=5.7/conf.0002"});
  EXPECT_EQ(occurrences(outcome.output, "submitting the next job"), 1) << outcome.output << outcome.log;
  EXPECT_EQ(rows("t=1/polyakovloop_dir0").size(), 2U);
}

}  // namespace
}  // namespace trefoil::test
