// The folders that earlier releases wrote still serve, and those of later releases are left alone.
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>

#include "io/hdf5_file.h"
#include "io/lime.h"
#include "results/run_file.h"
#include "support/data.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

// tests/data/releases/README.md describes the folders.
class StoredRelease : public ChainTest, public testing::WithParamInterface<std::string> {
 protected:
  StoredRelease() {
    std::filesystem::copy(data_path("releases/" + GetParam()), folder.path(),
                          std::filesystem::copy_options::recursive);
  }

  void expect_texts_to_go_on(const Contents& before) const {
    const Contents after = files("out");
    for (const auto& [name, content] : before) {
      if (name == "conf.save" || name == "conf.previous" || name == "run.h5") continue;
      EXPECT_TRUE(after.at(name).starts_with(content)) << name;
    }
    EXPECT_EQ(occurrences(after.at("output.data"), "#"), 1);
  }

  void expect_series_to_go_on(const RunFile& before) const {
    const RunFile after = read_run_file(folder / "out/run.h5");
    EXPECT_EQ(after.jobs.size(), before.jobs.size() + 1);
    EXPECT_EQ(after.jobs.back().changes, "run.trajectories: 3 -> 5");
    for (const auto& [name, series] : before.series) {
      const Series& longer = after.series.at(name);
      ASSERT_GT(longer.values.size(), series.values.size()) << name;
      EXPECT_EQ(longer.width, series.width) << name;
      EXPECT_TRUE(std::equal(series.values.begin(), series.values.end(), longer.values.begin())) << name;
    }
  }
};

// Another compiler or solver may round otherwise, so the new trajectories are held to a tolerance.
TEST_P(StoredRelease, ContinuesAsThatReleaseDid) {
  const Contents texts = files("out");
  const RunFile series = read_run_file(folder / "out/run.h5");
  const Outcome outcome = run("run.yaml", {"out", {length(5)}});
  ASSERT_TRUE(ends_with(outcome, 0, {"continuing the chain in out at trajectory 3"}));
  EXPECT_EQ(occurrences(outcome.log, "dropping") + occurrences(outcome.log, "out/"), 0) << outcome.log;
  expect_texts_to_go_on(texts);
  expect_series_to_go_on(series);

  const std::vector<Words> ours = rows("out/output.data");
  const std::vector<Words> theirs = rows("continued.data");
  ASSERT_EQ(ours.size(), theirs.size());
  for (std::size_t i = 0; i < ours.size(); ++i) {
    EXPECT_NEAR(std::stod(ours[i].at(1)), std::stod(theirs[i].at(1)), 1e-8) << "plaquette " << i;
    EXPECT_NEAR(std::stod(ours[i].at(2)), std::stod(theirs[i].at(2)), 1e-6) << "dH " << i;
  }
}

TEST_P(StoredRelease, IsReadByEveryCommand) {
  const Outcome inspected = trefoil({"inspect", "out/conf.0002", "out/conf.save", "out/conf.previous"});
  EXPECT_TRUE(ends_with(inspected, 0));
  EXPECT_GT(occurrences(inspected.output, rows("out/output.data").back().at(1).substr(0, 9)), 0);
  write_file(folder / "stored.yaml", trefoil({"inspect", "--input", "out/conf.0002"}).output);
  EXPECT_TRUE(ends_with(trefoil({"check", "stored.yaml"}), 0));
  EXPECT_TRUE(ends_with(trefoil(Words{"measure", "stored.yaml", "out/conf.0002"} + backend_options()), 0,
                        {"trajectory 2,"}));
  EXPECT_TRUE(ends_with(trefoil({"compare", "out", "continued.data"}), 0));
  EXPECT_TRUE(ends_with(trefoil({"report", "out"}), 0));
  EXPECT_GT(occurrences(read_file(folder / "out/report.html"), "trefoil " + GetParam().substr(0, 3)), 0);
}

INSTANTIATE_TEST_SUITE_P(All, StoredRelease,
                         testing::Values("0.1/philox", "0.1/ranlux", "0.2/philox", "0.2/ranlux"),
                         [](const auto& named) {
                           std::string name = named.param;
                           std::ranges::replace_if(
                               name, [](char c) { return c == '.' || c == '/'; }, '_');
                           return name;
                         });

class LaterRelease : public ChainTest {
 protected:
  void SetUp() override { ASSERT_TRUE(ends_with(run(gauge, {}), 0)); }

  // With a right checksum.
  void edit_provenance(const std::string& from, const std::string& to) const {
    const File file(folder / "out/conf.save", File::Mode::update);
    const std::vector<lime::Record> records = lime::read_contents(file).records;
    std::string xml = lime::read_text(file, records.at(1));
    xml.replace(xml.find(from), to.size(), to);
    file.write(records[1].offset, xml);
    file.write(records.at(2).offset,
               fmt::format("{:08x}", crc32_z(0, reinterpret_cast<const Bytef*>(xml.data()), xml.size())));
  }

  void expect_refusal(const Words& phrases) const {
    const Contents before = files("out");
    EXPECT_TRUE(ends_with(run(gauge, {"out", {length(5)}}), 2, phrases));
    EXPECT_TRUE(are_same(files("out"), before));
  }
};

TEST_F(LaterRelease, ACheckpointOfALaterVersionIsNotTakenForDamaged) {
  edit_provenance("<version>1", "<version>2");
  const Words phrases{"out/conf.save has format version 2", "or later"};
  expect_refusal(phrases);
  EXPECT_TRUE(ends_with(trefoil({"inspect", "out/conf.save"}), 2, phrases));
}

TEST_F(LaterRelease, ACheckpointWithANewKeyNamesTheReleaseToUse) {
  edit_provenance("save_every", "keep_every");
  expect_refusal({"cannot read the input in the checkpoint; use trefoil ", "keep_every"});
}

TEST_F(LaterRelease, ARunH5OfALaterVersionIsNotSetAside) {
  Hdf5File(folder / "out/run.h5", Hdf5File::Mode::update).set("format_version", run_file_version + 1);
  const std::string phrase = "out/run.h5 has format version 2";
  expect_refusal({phrase});
  EXPECT_EQ(occurrences(trefoil({"report", "out"}).output, phrase), 1);
}

}  // namespace
}  // namespace trefoil::test
