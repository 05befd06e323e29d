#include "lattice/process_grid.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/errors.h"

namespace trefoil {
namespace {

constexpr Extents production{64, 64, 64, 128};

std::string refusal(const GridRequest& request, const std::optional<Extents>& given) {
  try {
    choose_grid(request, given);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(ProcessGrid, SplitsTimeFirst) {
  EXPECT_EQ(choose_grid({production, 1}), (Extents{1, 1, 1, 1}));
  EXPECT_EQ(choose_grid({production, 2}), (Extents{1, 1, 1, 2}));
  EXPECT_EQ(choose_grid({production, 4}), (Extents{1, 1, 1, 4}));
  EXPECT_EQ(choose_grid({{8, 8, 8, 8}, 2}), (Extents{1, 1, 1, 2}));
}

// The face sites that all ranks together send to other nodes, with four ranks to a node.
std::int64_t network_sites(const Extents& grid) {
  std::int64_t sites = 0;
  for (Partition part{production, grid, 0}; part.rank < volume(grid); ++part.rank) {
    for (int side = 0; side < 8; ++side) {
      const bool leaves_node = part.neighbour(side / 2, side % 2 == 0 ? -1 : 1) / 4 != part.rank / 4;
      if (leaves_node) sites += volume(part.local()) / part.local()[side / 2];
    }
  }
  return sites;
}

TEST(ProcessGrid, SendsAsLittleAsPossibleBetweenNodes) {
  for (const int ranks : {16, 32, 64, 128}) {
    const std::vector<Extents> grids = fitting_grids({production, ranks});
    for (const Extents& grid : grids) EXPECT_LE(network_sites(grids.front()), network_sites(grid)) << ranks;
  }
}

TEST(ProcessGrid, ListsExactlyTheGridsThatFit) {
  const GridRequest request{{8, 12, 16, 24}, 12, 4, {4, 1, 4, 3}};
  std::vector<Extents> expected;
  for (int index = 0; index < 12 * 12 * 12 * 12; ++index) {
    Extents grid = coordinates(index, {12, 12, 12, 12});
    bool fits = true;
    for (int mu = 0; mu < 4; ++mu) {
      const int local = request.global[mu] / ++grid[mu];
      fits =
          fits && local * grid[mu] == request.global[mu] && local % 2 == 0 && local % request.block[mu] == 0;
    }
    if (fits && volume(grid) == request.ranks) expected.push_back(grid);
  }
  const std::vector<Extents> found = fitting_grids(request);
  ASSERT_FALSE(expected.empty());
  EXPECT_TRUE(std::is_permutation(found.begin(), found.end(), expected.begin(), expected.end()));
}

TEST(ProcessGrid, TakesAGivenGridThatFits) {
  EXPECT_EQ(choose_grid({{4, 4, 4, 8}, 4}, Extents{2, 2, 1, 1}), (Extents{2, 2, 1, 1}));
}

TEST(ProcessGrid, RefusesWithTheGridsThatWouldFit) {
  EXPECT_EQ(refusal({{2, 6, 4, 8}, 2}, Extents{1, 2, 1, 1}),
            "lattice.ranks: [1, 2, 1, 1] does not fit the lattice [2, 6, 4, 8]: every local extent must be "
            "even. Grids that fit 2 ranks, best first: [1, 1, 1, 2], [1, 1, 2, 1].");
  EXPECT_EQ(refusal({{4, 4, 4, 8}, 1}, Extents{1, 1, 2, 2}),
            "lattice.ranks: [1, 1, 2, 2] has 4 blocks, but the job has 1 rank. Grids that fit 1 rank, best "
            "first: [1, 1, 1, 1].");
  EXPECT_NE(refusal({{4, 4, 4, 8}, 1}, Extents{-1, -1, 1, 1}), "accepted");
}

TEST(ProcessGrid, NamesTheNearestRankCounts) {
  EXPECT_TRUE(refusal({production, 12}, std::nullopt).ends_with("rank counts that fit: 8, 16."));
  EXPECT_TRUE(refusal({{4, 4, 4, 5}, 1}, std::nullopt).ends_with("No number of ranks fits."));
}

TEST(ProcessGrid, HandlesTheLargestLattices) {
  EXPECT_EQ(volume(choose_grid({{192, 192, 192, 384}, 3456, 4, {4, 4, 4, 4}})), 3456);
}

}  // namespace
}  // namespace trefoil
