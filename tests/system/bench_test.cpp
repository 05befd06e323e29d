#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

using Bench = ChainTest;

TEST_F(Bench, GivesTheChosenOperationsAsATableAndAsJson) {
  const Outcome outcome =
      trefoil({"bench", "--lattice", "4,4,4,4", "--only", "Q, half", "--json", "bench.json"});
  ASSERT_TRUE(ends_with(outcome, 0));
  for (const std::string& text : {outcome.output, read_file(folder / "bench.json")}) {
    EXPECT_EQ(occurrences(text, "even stencil, half doublet"), 1) << text;
    EXPECT_EQ(occurrences(text, "CG iteration"), 0) << text;
  }
}

TEST_F(Bench, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(ends_with(trefoil({"bench", "--lattice", "4,4,4,5"}), 2, {"--lattice", "even"}));
  EXPECT_TRUE(ends_with(trefoil({"bench", "--lattice", "4,4,4,4", "--grid", "1,1,1,2"}), 2, {"2 blocks"}));
}

}  // namespace
}  // namespace trefoil::test
