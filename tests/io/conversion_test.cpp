#include "io/conversion.h"

#include <gtest/gtest.h>

#include "io/lime.h"
#include "io/sample_field.h"

namespace trefoil::test {
namespace {

class Converting : public SampleField {
 protected:
  Converting() {
    links[0] += 1e-12;
    write_configuration(io, path, {size}, links, 64,
                        {"info", "lfn://e/a/conf.0008",
                         Provenance{"trefoil 9", 8, 41, "input", "state", true, "a", "today", "a\nhost"}});
  }

  FieldHeader converted(const std::string& from, const std::string& to, const Conversion& conversion) const {
    convert_configuration(folder / from, folder / to, conversion);
    return read_header(folder / to);
  }

  std::ptrdiff_t files() const {
    return std::distance(std::filesystem::directory_iterator(folder.path()), {});
  }
};

TEST_F(Converting, KeepsEveryBitThroughEachFormat) {
  converted("field", "b", {Format::nersc});
  converted("b", "c", {Format::openqcd});
  converted("c", "d", {Format::ildg});
  for (const char* name : {"b", "c", "d"}) EXPECT_TRUE(read(folder / name) == links) << name;
  EXPECT_EQ(files(), 4);
}

TEST_F(Converting, ToIldgChangesNothingButWhatIsAsked) {
  append_to_file(path, lime::text_record("scidac-record-xml", "<note/>"));
  converted("field", "copy", {});
  EXPECT_TRUE(read_file(folder / "copy") == read_file(path));
  const FieldHeader single = converted("field", "single", {Format::ildg, 32, "lfn://e/b/conf.0008"});
  EXPECT_EQ(single.checksum, read_header(original).checksum);
  EXPECT_EQ(single.labels.logical_file_name, "lfn://e/b/conf.0008");
  const Provenance provenance = single.labels.provenance.value_or(Provenance{});
  EXPECT_EQ(std::tuple(provenance.input, provenance.generator_state), std::tuple("input", ""));
}

TEST_F(Converting, ToNerscKeepsWhereTheFieldComesFrom) {
  EXPECT_EQ(converted("field", "b", {Format::nersc, 32}).labels.origin.machine, "a host");
  const Labels labels = converted("b", "c", {}).labels;
  EXPECT_EQ(std::tuple(labels.trajectory(), labels.origin.code, labels.origin.date, labels.logical_file_name),
            std::tuple(8, "trefoil 9", "today", "lfn://e/a/conf.0008"));
}

TEST_F(Converting, GivesTheBytesThatOpenQcdExports) {
  const std::string exported = data_path("formats/exported.openqcd");
  convert_configuration(exported, folder / "b", {});
  converted("b", "c", {Format::openqcd});
  constexpr int header_bytes = 24;
  EXPECT_TRUE(read_file(folder / "c").substr(header_bytes) == read_file(exported).substr(header_bytes));
  EXPECT_NEAR(read_header(folder / "c").plaquette.value_or(0), read_header(exported).plaquette.value_or(1),
              1e-16);
}

TEST_F(Converting, NeverOverwritesAndLeavesNothingAfterAFailure) {
  const std::string before = read_file(path);
  EXPECT_TRUE(fails_with([&] { converted("field", "field", {Format::nersc}); }, "exists"));
  std::filesystem::create_symlink("nowhere", folder / "link");
  EXPECT_TRUE(fails_with([&] { converted("field", "link", {}); }, "exists"));
  EXPECT_TRUE(fails_with([&] { converted("field", "b", {Format::openqcd, 32}); }, "only 64 bits"));
  EXPECT_TRUE(fails_with([&] { converted("field", "b", {Format::nersc, 64, "a\nEND_HEADER"}); }, "one line"));
  EXPECT_TRUE(read_file(path) == before);
  File(path, File::Mode::update).write(100000, "damage");
  EXPECT_TRUE(fails_with([&] { converted("field", "b", {Format::nersc}); }, "field is damaged"));
  EXPECT_EQ(files(), 2);
}

}  // namespace
}  // namespace trefoil::test
