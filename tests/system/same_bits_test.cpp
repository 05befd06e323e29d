// One chain, however it is cut into jobs, ranks and threads.
#include <fmt/ranges.h>

#include <algorithm>

#include "lattice/partition.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class SplitJobs : public ChainTest, public testing::WithParamInterface<std::string> {};

TEST_P(SplitJobs, SixJobsOfOneTrajectoryEqualOneOfSix) {
  const std::string generator = "run.generator=" + GetParam();
  for (int done = 1; done <= 6; ++done)
    ASSERT_TRUE(ends_with(run(quarks, {"out", {generator, length(done)}}), 0));
  EXPECT_EQ(trajectories_in("out"), 6);
  expect_unbroken(quarks, "out", {generator});
}

INSTANTIATE_TEST_SUITE_P(Generators, SplitJobs, testing::Values("philox", "ranlux"),
                         [](const auto& named) { return named.param; });

class SameBits : public ChainTest {};

TEST_F(SameBits, ForAnyThreadCount) {
  const Words larger{"lattice.size=[4,4,4,8]", length(1)};
  Launch threaded = job(quarks, {"out", larger});
  threaded.environment = {"OMP_NUM_THREADS=3"};
  ASSERT_TRUE(ends_with(execute(threaded), 0));
  expect_unbroken(quarks, "out", {larger[0]});
}

TEST_F(SameBits, ASmallLatticeGetsOneThreadByDefault) {
  Launch unset = job(gauge, {"out", {length(1)}});
  unset.command = Words{"env", "-u", "OMP_NUM_THREADS"} + unset.command;
  const Outcome outcome = execute(unset);
  ASSERT_TRUE(ends_with(outcome, 0));
  EXPECT_EQ(occurrences(outcome.log, " threads"), 0) << outcome.log;
}

TEST_F(SameBits, WithHalosThatARankExchangesWithItself) {
  ASSERT_TRUE(ends_with(run(quarks, {"out", {"lattice.self_halo=[x,y,z,t]", length(2)}}), 0));
  expect_unbroken(quarks, "out");
}

TEST_F(SameBits, In16BitsWhenHalosAndSumsGoThroughPeerMemory) {
  const Words half{"solver.precision=half", length(1)};
  Launch whole_path = job(quarks, {"out", half + Words{"lattice.self_halo=[x,y,z,t]"}});
  whole_path.command = whole_path.command + Words{"--transport", "peer"};
  ASSERT_TRUE(ends_with(execute(whole_path), 0, {"8 faces by peer copies", "ordered in the stream"}));
  expect_unbroken(quarks, "out", {half[0]});
}

TEST_F(SameBits, AtAnyLogLevel) {
  Launch verbose = job(quarks, {"out", {length(2)}});
  verbose.command = verbose.command + Words{"--log-level", "debug"};
  ASSERT_TRUE(ends_with(execute(verbose), 0));
  expect_unbroken(quarks, "out");
}

TEST_F(SameBits, WithTheMonitorsOff) {
  ASSERT_TRUE(ends_with(run(quarks, {"watched"}), 0));
  ASSERT_TRUE(ends_with(run(quarks, {"plain", {"monitor={}"}}), 0));
  const Contents plain = results("plain");
  Contents watched = results("watched");
  EXPECT_GT(std::erase_if(watched, [&](const auto& entry) { return !plain.contains(entry.first); }), 0U);
  EXPECT_TRUE(are_same(watched, plain));
}

#if TREFOIL_MPI

std::string extents_setting(const char* key, const Extents& extents) {
  return fmt::format("lattice.{}=[{}]", key, fmt::join(extents, ","));
}

class Ranks : public ChainTest, public testing::WithParamInterface<Extents> {};

TEST_P(Ranks, GiveTheBitsOfOne) {
  const Extents grid = GetParam();
  // Two ranks have interior sites, and four have none.
  Extents size{8, 8, 8, 8};
  if (!is_long_test()) {
    const auto split = std::ranges::max_element(grid) - grid.begin();
    size[(split + 1) % 4] = 4;
    size[(split + 2) % 4] = size[(split + 3) % 4] = 2;
  }
  const Words lattice{extents_setting("size", size)};
  const Words divided{extents_setting("ranks", grid), length(is_long_test() ? 6 : 1)};
  ASSERT_TRUE(ends_with(run(quarks, {"out", lattice + divided, static_cast<int>(volume(grid))}), 0));
  expect_unbroken(quarks, "out", lattice);
}

INSTANTIATE_TEST_SUITE_P(Grids, Ranks,
                         testing::Values(Extents{2, 1, 1, 1}, Extents{1, 2, 1, 1}, Extents{1, 1, 2, 1},
                                         Extents{1, 1, 1, 2}, Extents{4, 1, 1, 1}, Extents{1, 4, 1, 1},
                                         Extents{1, 1, 4, 1}, Extents{1, 1, 1, 4}, Extents{2, 2, 1, 1},
                                         Extents{1, 1, 2, 2}),
                         [](const auto& named) { return fmt::format("{}", fmt::join(named.param, "x")); });

TEST_P(SplitJobs, AChainContinuesOnAnotherNumberOfRanks) {
  const std::string generator = "run.generator=" + GetParam();
  int done = 0;
  for (const int ranks : {2, 1, 4}) {
    ASSERT_TRUE(ends_with(run(quarks, {"out", {generator, length(++done)}, ranks}), 0));
  }
  expect_unbroken(quarks, "out", {generator});
}

// Rows are written while the save before is still under way, and both are collective.
TEST_F(SameBits, WhenSavesOverlapQuickTrajectoriesOnTwoRanks) {
  const Words often{length(40), "run.save_every=1"};
  ASSERT_TRUE(ends_with(run(gauge, {"one", often}), 0));
  ASSERT_TRUE(ends_with(run(gauge, {"two", often, 2}), 0));
  EXPECT_TRUE(are_same(results("two"), results("one")));
}

// Each rank's block takes more than one chunk of MPI-IO, and is not contiguous in the file.
TEST_F(SameBits, WhenRanksTileWriteAndReadALargerField) {
  ASSERT_TRUE(ends_with(run(gauge, {"small", {length(1)}}), 0));
  const Words tiled{"lattice.size=[12,16,16,24]", "run.start={file: small/conf.save, tile: true}", length(0)};
  const Words divided{"lattice.ranks=[2,1,1,1]"};
  ASSERT_TRUE(ends_with(run(gauge, {"one", tiled}), 0));
  ASSERT_TRUE(ends_with(run(gauge, {"two", tiled + divided, 2}), 0));
  EXPECT_TRUE(links_of("one/conf.save") == links_of("two/conf.save"));
  const Words stored{tiled[0], "run.start={file: one/conf.save}", length(0)};
  ASSERT_TRUE(ends_with(run(gauge, {"again", stored + divided, 2}), 0));
  EXPECT_TRUE(links_of("one/conf.save") == links_of("again/conf.save"));
}

#endif

}  // namespace
}  // namespace trefoil::test
