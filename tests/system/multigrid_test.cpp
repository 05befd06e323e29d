// A chain that solves by multigrid has the same bits however it is cut into jobs and ranks.
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class MultigridChain : public ChainTest {
 protected:
  // Two coarse levels, of which the second is solved directly.
  const Words direct_{"solver.method=multigrid", "lattice.size=[2,2,4,12]",
                      "monitor={correlators: {every: 1}}",
                      "solver.multigrid={blocks: [[1,1,1,2], [1,1,2,3]], vectors: [4, 4]}"};
  // One, solved by iteration. On two ranks in t it has three sites, and on four in z one.
  const Words iterated_{"solver.method=multigrid", "lattice.size=[2,2,8,12]", "monitor={}",
                        "solver.multigrid={blocks: [[1,1,2,2]], vectors: [8]}"};
};

TEST_F(MultigridChain, ContinuesWithTheSameBits) {
  for (const int done : {1, 2})
    ASSERT_TRUE(ends_with(run(quarks, {"out", direct_ + Words{length(done)}}), 0, {"solved directly"}));
  expect_unbroken(quarks, "out", direct_);
}

#if TREFOIL_MPI

TEST_F(MultigridChain, RanksShareTheDirectSolve) {
  ASSERT_TRUE(ends_with(run(quarks, {"out", direct_ + Words{length(1)}, 4}), 0, {"1x1x2x2 ranks"}));
  expect_unbroken(quarks, "out", direct_);
}

// 384 unknowns are six panels. Of three ranks, two share their columns and one repeats the first.
TEST_F(MultigridChain, RanksShareTheInversion) {
  write_file(folder / "panels.yaml", R"(
lattice: {size: [4, 4, 8, 12]}
action:
  gauge: {type: wilson, beta: 5.6}
  quarks: {light: {kappa: 0.12, mu: 0.3}}
  monomials: [{type: det, quark: light, level: 0}]
integrator: {length: 0.02, levels: [{scheme: leapfrog, steps: 1}]}
solver: {method: multigrid, tolerance: {force: 1.0e-3}, multigrid: {blocks: [[2, 2, 2, 2]], vectors: [4]}}
run: {trajectories: 1, thermalise: 1}
)");
  ASSERT_TRUE(ends_with(run("panels.yaml", {"one"}), 0, {"solved directly"}));
  ASSERT_TRUE(ends_with(run("panels.yaml", {"three", {}, 3}), 0));
  EXPECT_TRUE(ends_with(trefoil({"compare", "one", "three", "--exact"}), 0));
}

TEST_F(MultigridChain, CoarseExtentsMayBeOddOrOne) {
  for (const auto& [grid, ranks] : {std::pair{"[1,1,1,2]", 2}, {"[1,1,4,1]", 4}}) {
    const std::string output = "on" + std::to_string(ranks);
    const Words divided{std::string("lattice.ranks=") + grid, length(1)};
    ASSERT_TRUE(ends_with(run(quarks, {output, iterated_ + divided, ranks}), 0, {"solved by iteration"}));
    expect_unbroken(quarks, output, iterated_);
  }
}

TEST_F(MultigridChain, AGridThatForcesOtherBlocksIsLogged) {
  const Words settings{"solver.method=multigrid", "lattice.size=[2,2,2,8]", "monitor={}", length(1)};
  EXPECT_TRUE(ends_with(run(quarks, {"out", settings, 4}), 0, {"bits will differ"}));
}

#endif

}  // namespace
}  // namespace trefoil::test
