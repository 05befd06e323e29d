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

// Ranks that share a processor or a GPU take turns at each exchange, so these make only a few solves.
class MultigridStep : public ChainTest {
 protected:
  static constexpr const char* input = "step.yaml";

  MultigridStep() {
    write_file(folder / input, R"(
lattice: {size: [2, 2, 2, 8]}
action:
  gauge: {type: wilson, beta: 5.6}
  quarks: {light: {kappa: 0.12, csw: 1.2, mu: 0.3}}
  monomials: [{type: det, quark: light, level: 0}]
integrator: {length: 0.02, levels: [{scheme: leapfrog, steps: 1}]}
solver: {method: multigrid, tolerance: {force: 1.0e-3, action: 1.0e-5}}
run: {start: hot, trajectories: 1, thermalise: 1}
)");
  }

  void expect_the_bits_of_one_rank(const Words& settings, const std::string& solved, const std::string& grid,
                                   int ranks) {
    const std::string output = "on" + std::to_string(ranks);
    ASSERT_TRUE(ends_with(run(input, {"one", settings}), 0, {solved}));
    ASSERT_TRUE(
        ends_with(run(input, {output, settings + Words{"lattice.ranks=" + grid}, ranks}), 0, {solved}));
    EXPECT_TRUE(ends_with(trefoil({"compare", "one", output, "--exact"}), 0));
  }
};

// 384 unknowns are six panels. Of three ranks, two share their columns and one repeats the first.
TEST_F(MultigridStep, RanksShareTheInversion) {
  expect_the_bits_of_one_rank(
      {"lattice.size=[4,4,8,12]", "solver.multigrid={blocks: [[2,2,2,2]], vectors: [4]}"}, "solved directly",
      "[1,1,1,3]", 3);
}

// On two ranks in t the coarse level has three sites, and on four in z one.
TEST_F(MultigridStep, CoarseExtentsMayBeOddOrOne) {
  const Words settings{"lattice.size=[2,2,8,12]", "solver.multigrid={blocks: [[1,1,2,2]], vectors: [8]}"};
  expect_the_bits_of_one_rank(settings, "solved by iteration", "[1,1,1,2]", 2);
  expect_the_bits_of_one_rank(settings, "solved by iteration", "[1,1,4,1]", 4);
}

TEST_F(MultigridStep, AGridThatForcesOtherBlocksIsLogged) {
  EXPECT_TRUE(ends_with(run(input, {"out", {}, 4}), 0, {"bits will differ"}));
}

#endif

}  // namespace
}  // namespace trefoil::test
