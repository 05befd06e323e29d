// Numerical failures, damaged start fields and failing disks: the exit code, the message, and nothing lost.
#include <limits>

#include "io/configuration.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class Faults : public ChainTest {
 protected:
  static constexpr const char* narrow_range = "action.quarks.heavy.rational.range=[0.2, 1.3]";

  // The second trajectory fails with these settings, and the chain goes on without them.
  void expect_fatal_trajectory(const Words& settings, const Words& phrases) {
    ASSERT_TRUE(ends_with(run(quarks, {"out", {length(1)}}), 0));
    const Contents before = results("out");
    EXPECT_TRUE(ends_with(run(quarks, {"out", settings}), 3,
                          phrases + Words{"trajectory 1: ", "out/conf.failed.0001"}));
    EXPECT_TRUE(are_same(results("out"), before));
    EXPECT_TRUE(links_of("out/conf.failed.0001") == links_of("out/conf.save"));
    ASSERT_TRUE(ends_with(run(quarks, {"out", {length(2)}}), 0));
    expect_unbroken(quarks, "out");
  }

  void expect_damaged_start(const std::string& cause) {
    EXPECT_TRUE(ends_with(trefoil({"inspect", "start"}), 1, {"start ", cause}));
    EXPECT_TRUE(ends_with(run(gauge, {"out", {"run.start={file: start}"}}), 1, {"start ", cause}));
    EXPECT_TRUE(files("out").empty());
  }

  static std::string good_start() { return read_file(data_path("runs/nf211-stored/conf.0000")); }

  // With a right checksum.
  void write_start_with_element(double value) const {
    const IoGroup io;
    const Partition lattice{{4, 4, 4, 4}};
    std::vector<double> links(volume(lattice.global) * reals_per_site);
    read_configuration(io, data_path("runs/nf211-stored/conf.0000"), lattice, links);
    links[1000] = value;
    write_configuration(io, folder / "start", lattice, links, 64, {});
  }

  void expect_failed_write(std::int64_t limit, const std::string& file) {
    const Words larger{"lattice.size=[4,4,8,8]"};
    ASSERT_TRUE(ends_with(run(gauge, {"out", larger + Words{length(1)}}), 0));
    const std::string checkpoint = read_file(folder / "out/conf.save");
    Launch limited = job(gauge, {"out", larger});
    limited.file_size_limit = limit;
    EXPECT_TRUE(ends_with(execute(limited), 1, {file, "File too large"}));
    EXPECT_TRUE(read_file(folder / "out/conf.save") == checkpoint);
    ASSERT_TRUE(ends_with(run(gauge, {"out", larger}), 0));
    expect_unbroken(gauge, "out", larger);
  }
};

TEST_F(Faults, ASquaredToleranceEndsAtTheFloorWithOneWarning) {
  const Outcome outcome = run(quarks, {"out", {length(1), "solver.tolerance.action=1e-22"}});
  EXPECT_TRUE(ends_with(outcome, 0));
  EXPECT_EQ(occurrences(read_file(folder / "out/trefoil.log"), "not squared"), 1);
}

TEST_F(Faults, ASpectrumOutsideTheRangeStopsTheRun) {
  expect_fatal_trajectory({narrow_range},
                          {"outside its rational range", "Try action.quarks.heavy.rational.range"});
}

TEST_F(Faults, ASpectrumMayReachDownToTheFloorButNoFurther) {
  const char* high_range = "action.quarks.heavy.rational.range=[2, 9]";
  const Outcome allowed =
      run(quarks, {"a", {high_range, length(2), "action.quarks.heavy.rational.floor=0.01"}});
  EXPECT_TRUE(ends_with(allowed, 0));
  EXPECT_EQ(occurrences(read_file(folder / "a/trefoil.log"), "the spectrum of"), 0);
  expect_fatal_trajectory({high_range, "action.quarks.heavy.rational.floor=1.9"},
                          {"outside its rational range [1.9, 9]", "and no floor"});
}

TEST_F(Faults, ASpectrumOutsideTheRangeOnlyWarnsWhileThermalisingOrIfAsked) {
  const Words warning{"warning trajectory 1: the spectrum of quark heavy"};
  EXPECT_TRUE(ends_with(run(quarks, {"a", {narrow_range, length(2), "run.thermalise=2"}}), 0, warning));
  EXPECT_TRUE(ends_with(run(quarks, {"b", {narrow_range, length(2), "run.out_of_range=warn"}}), 0, warning));
}

TEST_F(Faults, WithAFloorASpectrumAboveTheRangeOnlyWarns) {
  EXPECT_TRUE(
      ends_with(run(quarks, {"out", {narrow_range, length(2), "action.quarks.heavy.rational.floor=0.01"}}), 0,
                {"warning trajectory 1: the spectrum of quark heavy", "The correction takes"}));
}

TEST_F(Faults, AFailedSolveStopsTheRunAndNamesTheMonomial) {
  expect_fatal_trajectory(
      {"action.monomials.1.name=starved", "action.monomials.1.solver={max_iterations: 2}"}, {"starved"});
}

TEST_F(Faults, AFailedSolveOfAMonitorStopsTheRun) {
  expect_fatal_trajectory({"monitor.correlators={every: 1, solver: {max_iterations: 2}}"}, {});
}

TEST_F(Faults, ANanIsNotAcceptedEvenWhileThermalising) {
  const Words overflow{"action.gauge.beta=1e300", "run.thermalise=10"};
  EXPECT_TRUE(ends_with(run(gauge, {"out", overflow}), 3, {"trajectory 0: ", "out/conf.failed.0000"}));
  EXPECT_EQ(trajectories_in("out"), 0);
  EXPECT_TRUE(ends_with(trefoil({"inspect", "out/conf.save", "out/conf.failed.0000"}), 0));
}

TEST_F(Faults, ALatticeThatWillNotFitIsRefusedAtOnce) {
  EXPECT_TRUE(
      ends_with(run(quarks, {"out", {"lattice.size=[192,192,192,384]"}}), 2, {"192x192x192x384", "GiB"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_F(Faults, BadInputIsRefusedBeforeAnyWork) {
  EXPECT_TRUE(ends_with(run(gauge, {"out", {"run.sede=1"}}), 2, {"sede", "seed"}));
  EXPECT_TRUE(ends_with(run("missing.yaml", {}), 2, {"missing.yaml"}));
  EXPECT_TRUE(ends_with(trefoil({"run", gauge, "--backend", "abacus"}), 2, {"abacus"}));
  EXPECT_TRUE(ends_with(trefoil({}), 2, {"name a command"}));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
}

TEST_F(Faults, ATruncatedStart) {
  write_file(folder / "start", good_start().substr(0, 100'000));
  expect_damaged_start("truncated");
}

TEST_F(Faults, AStartWithAFlippedBit) {
  write_file(folder / "start", good_start());
  flip_bit("start", 100'007);
  expect_damaged_start("checksum");
}

TEST_F(Faults, AStartWithAnAbsurdRecordLength) {
  write_file(folder / "start", good_start().replace(8, 8, 8, '\xff'));
  expect_damaged_start("claims 18446744073709551615 bytes");
}

TEST_F(Faults, AStartWhoseExtentsAreNotThoseOfItsLinks) {
  std::string bytes = good_start();
  write_file(folder / "start", bytes.replace(bytes.find("<lt>4"), 5, "<lt>8"));
  expect_damaged_start("extents, 4x4x4x8");
}

TEST_F(Faults, AStartWithANan) {
  write_start_with_element(std::numeric_limits<double>::quiet_NaN());
  expect_damaged_start("NaN");
}

TEST_F(Faults, AStartThatIsNotUnitary) {
  write_start_with_element(1.5);
  expect_damaged_start("not unitary");
}

TEST_F(Faults, AStartOfAnotherLattice) {
  write_file(folder / "start", good_start());
  const Words size{"lattice.size=[4,4,4,6]"};
  EXPECT_TRUE(
      ends_with(run(gauge, {"out", size + Words{"run.start={file: start}"}}), 1, {"4x4x4x4", "4x4x4x6"}));
  EXPECT_TRUE(
      ends_with(run(gauge, {"out", size + Words{"run.start={file: start, tile: true}"}}), 1, {"not divide"}));
}

TEST_F(Faults, NoRoomForACheckpoint) { expect_failed_write(400'000, "out/.conf.save.tmp"); }
TEST_F(Faults, NoRoomForRunH5) { expect_failed_write(30'000, "out/.run.h5.tmp"); }

TEST_F(Faults, AnUnwritableFolder) {
  using std::filesystem::perms;
  ASSERT_TRUE(ends_with(run(gauge, {"out", {length(1)}}), 0));
  const std::string checkpoint = read_file(folder / "out/conf.save");
  std::filesystem::permissions(folder / "out", perms::owner_read | perms::owner_exec);
  for (const std::string output : {"out", "out/below"}) {
    Launch launch = job(gauge, {output});
    launch.obeys_permissions = true;
    EXPECT_TRUE(ends_with(execute(launch), 1, {" out/", "Permission denied"}));
  }
  std::filesystem::permissions(folder / "out", perms::owner_all);
  EXPECT_TRUE(read_file(folder / "out/conf.save") == checkpoint);
  ASSERT_TRUE(ends_with(run(gauge, {}), 0));
  expect_unbroken(gauge, "out");
}

#if TREFOIL_MPI

TEST_F(Faults, AnErrorOnEveryRankGivesOneMessage) {
  write_file(folder / "start", good_start());
  flip_bit("start", 100'007);
  const Outcome damaged = run(gauge, {"out", {"run.start={file: start}"}, 2});
  EXPECT_TRUE(ends_with(damaged, 1));
  EXPECT_EQ(occurrences(damaged.log, "is damaged"), 1) << damaged.log;
  const Outcome numerical = run(quarks, {"out", {"solver.max_iterations=2"}, 2});
  EXPECT_TRUE(ends_with(numerical, 3));
  EXPECT_EQ(occurrences(numerical.log, "Its start field is in"), 1) << numerical.log;
}

TEST_F(Faults, AnErrorOfTheFirstRankAloneEndsTheJob) {
  write_file(folder / "file", "");
  const Outcome outcome = run(gauge, {"file/out", {}, 2});
  EXPECT_TRUE(ends_with(outcome, 1));
  EXPECT_EQ(occurrences(outcome.log, "cannot make the folder file/out"), 1) << outcome.log;
}

TEST_F(Faults, AnErrorOfOtherRanksEndsTheJob) {
  const Outcome outcome = execute(
      {launcher(1) + job(gauge, {}).command + Words{":", "-n", "2"} + job("missing.yaml", {}).command});
  EXPECT_TRUE(ends_with(outcome, 2, {"rank 1: "}));
  EXPECT_EQ(occurrences(outcome.log, "missing.yaml"), 1) << outcome.log;
}

#endif

}  // namespace
}  // namespace trefoil::test
