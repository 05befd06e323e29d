#include "support/data.h"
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

TEST_F(Bench, TimesMultigridOnAStoredField) {
  const std::string field = data_path("runs/nf211-stored/conf.0000");
  const Outcome outcome = trefoil({"bench", "--lattice", "4,4,4,8", "--field", field, "--kappa", "0.12",
                                   "--mu", "0.1", "--only", "solve"});
  ASSERT_TRUE(ends_with(outcome, 0, {"1 sources to 1e-09"}));
  EXPECT_EQ(occurrences(outcome.output, "multigrid solve"), 1) << outcome.output;
}

TEST_F(Bench, RefusesWhatDoesNotFit) {
  EXPECT_TRUE(ends_with(trefoil({"bench", "--field", "conf.0000"}), 2, {"--kappa"}));
  EXPECT_TRUE(ends_with(trefoil({"bench", "--lattice", "4,4,4,5"}), 2, {"--lattice", "even"}));
  EXPECT_TRUE(ends_with(trefoil({"bench", "--lattice", "4,4,4,4", "--grid", "1,1,1,2"}), 2, {"2 blocks"}));
}

}  // namespace
}  // namespace trefoil::test
