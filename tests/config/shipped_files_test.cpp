// The inputs and the descriptions of the input that the project ships.
#include "config/input.h"
#include "config/reference.h"
#include "samples.h"

namespace trefoil::test {
namespace {

const std::filesystem::path source_root = data_path("../..");

TEST(ShippedFiles, SchemaIsCurrent) {
  EXPECT_TRUE(read_bytes(source_root / "configs/input.schema.json") == input_json_schema())
      << "run: trefoil schema > configs/input.schema.json";
}

TEST(ShippedFiles, KeyReferenceIsCurrent) {
  EXPECT_TRUE(read_bytes(source_root / "docs/keys.md") == input_key_reference())
      << "run: trefoil schema --markdown > docs/keys.md";
}

TEST(ShippedFiles, InputsAreCompleteAndReadBack) {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_root / "configs")) {
    if (entry.path().extension() != ".yaml") continue;
    const Input input = load_input(entry.path());
    EXPECT_FALSE(input.incomplete_action) << entry;
    EXPECT_EQ(to_yaml(parse_input(to_yaml(input))), to_yaml(input)) << entry;
    ++count;
  }
  EXPECT_GE(count, 9);
}

TEST(ShippedFiles, TheGuideOpensWithAValidInput) {
  const std::string guide = read_bytes(source_root / "docs/input.md");
  const std::size_t start = guide.find('\n', guide.find("```yaml"));
  EXPECT_EQ(parse_input(guide.substr(start, guide.find("```", start) - start)).hmc.monomials.size(), 7);
}

}  // namespace
}  // namespace trefoil::test
