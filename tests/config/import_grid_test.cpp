#include "config/import.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "support/data.h"

namespace trefoil {
namespace {

// The lattice is 4x4x6x8.
Imported on_ranks(const std::string& lines, std::optional<int> ranks) {
  return import_tmlqcd_text(lines + test::read_bytes(test::data_path("inputs/plain.input")), "/hmc.input",
                            ranks);
}

constexpr Extents one_stream{1, 1, 1, 1};
const std::string parallel = "ReproduceRandomNumbers = no\n";

TEST(ImportedGrid, GivesTimeTheRanksThatAreLeft) {
  const Input input = on_ranks(parallel + "NrXProcs = 2\nNrZProcs = 3\n", 24).input;
  EXPECT_EQ(input.random.ranlux_grid, (Extents{2, 1, 3, 4}));
  EXPECT_FALSE(input.lattice.ranks.has_value());
  EXPECT_EQ(input_changes(input, on_ranks(parallel, 2).input).refused.size(), 1);
}

TEST(ImportedGrid, CountsOnlyWithTheSwitchAndTheRanks) {
  const Imported without_ranks = on_ranks(parallel + "NrXProcs = 0\n", std::nullopt);
  EXPECT_EQ(without_ranks.input.random.ranlux_grid, one_stream);
  EXPECT_NE(without_ranks.notes.at(0).find("pass --ranks N"), std::string::npos);
  EXPECT_EQ(to_yaml(without_ranks.input).find("ranlux_grid"), std::string::npos);
  EXPECT_EQ(on_ranks("NrXProcs = 2\n", 4).input.random.ranlux_grid, one_stream);
}

TEST(ImportedGrid, IsRefusedIfTmlqcdCannotHaveRunOnIt) {
  const std::vector<std::tuple<std::string, int, std::string>> mistakes{
      {"NrYProcs = 0\n", 4, "NrYProcs: 0 leaves the choice"},
      {"NrXProcs = 2\nNrYProcs = 2\n", 6, "--ranks 6 is no multiple"},
      {"", 3, "does not divide the lattice"},
      {"NrZProcs = 2\n", 2, "even extent in z"},
      {"NrXProcs = 4\nNrYProcs = 4\n", 128, "even extent in x, y or t"}};
  for (const auto& [lines, ranks, cause] : mistakes) {
    try {
      on_ranks(parallel + lines, ranks);
      ADD_FAILURE() << cause;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

}  // namespace
}  // namespace trefoil
