#include "solvers/multigrid/layout.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "lattice/process_grid.h"
#include "run/resources.h"
#include "solvers/quark_solver.h"
#include "support/data.h"

namespace trefoil::multigrid {
namespace {

TEST(MultigridLayout, FitsEveryEvenLatticeOnEveryGrid) {
  for (int extent = 2; extent <= 64; extent += 2) {
    for (int ranks = 1; ranks <= extent; ++ranks) {
      if (extent % ranks != 0) continue;
      const Partition partition{{4, 6, extent, 2 * extent}, {1, 1, 1, ranks}};
      const Layout layout = choose_layout(partition, {});
      ASSERT_FALSE(layout.levels.empty());
      for (int mu = 0; mu < 4; ++mu) {
        EXPECT_EQ(partition.local()[mu] % layout.aggregate()[mu], 0) << extent << " on " << ranks;
        EXPECT_EQ(partition.global[mu] / layout.aggregate()[mu] % 2, 0) << extent << " on " << ranks;
      }
    }
  }
}

// A continued chain has the same bits only as long as these stay.
TEST(MultigridLayout, DefaultsAreFixed) {
  EXPECT_EQ(choose_layout({{4, 6, 10, 8}}, {}).levels.front().block, (Extents{2, 3, 5, 4}));
  EXPECT_EQ(choose_layout({{24, 24, 24, 48}}, {}), (Layout{{{{4, 4, 4, 4}, 20}, {{3, 3, 3, 3}, 32}}, true}));
  EXPECT_EQ(choose_layout({{48, 48, 48, 48}}, {}), (Layout{{{{4, 4, 4, 4}, 24}, {{3, 3, 3, 3}, 32}}, true}));
  EXPECT_EQ(choose_layout({{64, 64, 64, 128}}, {}), (Layout{{{{4, 4, 4, 4}, 24}, {{4, 4, 4, 4}, 32}}, true}));
  EXPECT_EQ(choose_layout({{48, 48, 48, 96}}, {}), (Layout{{{{4, 4, 4, 4}, 24}, {{3, 3, 3, 3}, 32}}, true}));
  for (const int extent : {16, 20, 32, 40, 56, 80, 96, 112})
    EXPECT_TRUE(choose_layout({{extent, extent, extent, 2 * extent}}, {}).direct) << extent;
}

TEST(MultigridLayout, RefusesWhatDoesNotFit) {
  const Partition whole{{12, 12, 12, 24}};
  EXPECT_THROW(choose_layout(whole, {{{4, 3, 3, 3}}, {}, {}}), InputError) << "three blocks in x";
  EXPECT_THROW(choose_layout(whole, {{{5, 3, 3, 3}}, {}, {}}), InputError);
  EXPECT_THROW(choose_layout({whole.global, {1, 1, 1, 4}}, {{{3, 3, 3, 4}}, {}, {}}), InputError);
  EXPECT_THROW(choose_layout(whole, {{}, {10}, {}}), InputError);
  EXPECT_THROW(choose_layout(whole, {{{1, 1, 1, 1}}, {8}, {}}), InputError) << "more vectors than unknowns";
  EXPECT_EQ(choose_layout(whole, {{{6, 3, 2, 1}}, {16}, {}}).levels,
            (std::vector<LevelShape>{{{6, 3, 2, 1}, 16}}));
}

TEST(MultigridLayout, AutoTakesItForLightQuarksOnLargeLatticesOnly) {
  const auto chosen = [](double twist, double rho, int extent, bool gpu) {
    return uses_multigrid(SolverMethod::automatic, {0.14, 1.7, twist, 0, rho, 1},
                          {extent, extent, extent, 2 * extent}, gpu);
  };
  EXPECT_TRUE(chosen(0.0002, 0, 24, true));
  EXPECT_TRUE(chosen(-0.0002, -0.0012, 24, true)) << "Q^+ goes the way of Q";
  EXPECT_FALSE(chosen(0.0002, 0.1, 24, true));
  EXPECT_FALSE(chosen(0.04, 0, 24, true));
  EXPECT_FALSE(chosen(0, 0, 24, true));
  EXPECT_FALSE(chosen(0.0002, 0, 8, true));
  EXPECT_FALSE(chosen(0.0002, 0, 24, false));
}

TEST(MultigridLayout, AutomaticGridKeepsTheAggregatesWhereOneCan) {
  const Input input = load_input(test::data_path("../../configs/benchmark/physical.yaml"));
  const Extents size = input.lattice.size;
  for (const int ranks : {2, 4, 8, 16}) {
    const Extents grid = choose_grid({size, ranks, 4, block_to_fit(input, ranks)});
    EXPECT_EQ(choose_layout({size, grid}, {}), choose_layout({size}, {})) << ranks;
  }
  EXPECT_EQ(block_to_fit(input, 3), (Extents{1, 1, 1, 1}));
}

TEST(MultigridLayout, PhysicalPointFitsSixteenCardsOf40GB) {
  const Input input = load_input(test::data_path("../../configs/cB211.072.64.yaml"));
  const Extents size = input.lattice.size;
  const Partition partition{size, choose_grid({size, 16, 4, block_to_fit(input, 16)})};
  EXPECT_EQ(block_to_fit(input, 16), choose_layout({size}, {}).aggregate());
  EXPECT_LT(runtime_allowance + estimate_field_memory(input, partition, true), 36e9);
}

}  // namespace
}  // namespace trefoil::multigrid
