// Chains and measurements on the files of other programs, and the names of replicas.
#include "io/inspection.h"
#include "io/lime.h"
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

class OtherFormats : public ChainTest {
 protected:
  void SetUp() override { ASSERT_TRUE(ends_with(run(gauge, {"out", {length(5), "run.series=r1"}}), 0)); }

  // A chain that starts from this file, and does not move.
  Outcome start_from(const std::string& file, const Words& settings = {}, int ranks = 1) const {
    return run(gauge, {file + ".out", settings + Words{length(0), "run.start.file=" + file}, ranks});
  }

  // The links of out/conf.NNNN, after these records.
  void write_foreign(const std::string& name, const std::string& records) const {
    write_file(folder / name, records + lime::text_record("ildg-binary-data", links_of("out/" + name)));
  }
};

TEST_F(OtherFormats, EachStartsTheSameChainOnAnyNumberOfRanks) {
  write_foreign("conf.0004", "");
  ASSERT_TRUE(ends_with(start_from("conf.0004"), 0, {"has no ildg-format record"}));
  for (const std::string format : {"nersc", "openqcd"}) {
    ASSERT_TRUE(
        ends_with(trefoil({"convert", "conf.0004", format, "--format", format, "--size", "4,4,4,4"}), 0));
    ASSERT_TRUE(ends_with(start_from(format, {}, TREFOIL_MPI != 0 ? 2 : 1), 0));
    EXPECT_TRUE(links_of(format + ".out/conf.save") == links_of("conf.0004.out/conf.save")) << format;
  }
  flip_bit("openqcd", 16 + 4);
  std::filesystem::remove_all(folder / "openqcd.out");
  EXPECT_TRUE(ends_with(start_from("openqcd"), 1, {"openqcd is damaged", "plaquette"}));
}

TEST_F(OtherFormats, AFieldOfOursIsProjectedOnceItHasBeenRounded) {
  ASSERT_TRUE(ends_with(trefoil({"convert", "out/conf.0004", "single", "--precision", "32"}), 0));
  ASSERT_TRUE(ends_with(trefoil({"convert", "single", "double", "--precision", "64"}), 0));
  ASSERT_TRUE(ends_with(start_from("double"), 0));
  EXPECT_LT(inspect_configuration(folder / "double.out/conf.save").distance_from_su3, 1e-14);
}

TEST_F(OtherFormats, AWrongPlaquetteWarnsAndTrajectoryMinusOneIsUnknown) {
  for (const char* name : {"conf.0002", "conf.0004"}) {
    write_foreign(name, lime::text_record("xlf-info", "plaquette = 0.25\n trajectory nr = -1\n"));
  }
  const Words measure{"measure", gauge, "conf.0002", "conf.0004", "--output", "later"};
  EXPECT_TRUE(ends_with(trefoil(measure + backend_options()), 0, {"its header gives the plaquette 0.25"}));
  EXPECT_TRUE(std::filesystem::exists(folder / "later/gradflow.000002"));
  EXPECT_TRUE(std::filesystem::exists(folder / "later/gradflow.000004"));
}

TEST_F(OtherFormats, AReplicaHasItsSeriesInItsNamesAndItsArchive) {
  const Labels labels = read_header(folder / "out/conf.0004").labels;
  EXPECT_EQ(labels.logical_file_name, "lfn://trefoil/r1/conf.0004");
  const Provenance provenance = labels.provenance.value_or(Provenance{});
  EXPECT_TRUE(provenance.date.ends_with('Z') && !provenance.machine.empty());
  ASSERT_TRUE(ends_with(run(gauge, {"other", {"run.series=r2", "run.seed=2"}}), 0));
  write_file(folder / "meta.yaml",
             "{collaboration: c, project: p, markov_chain_uri: 'mc://a', license: free,\n"
             " participant: {name: n, institution: i}, machine: {name: n, institution: i, type: t}}");
  ASSERT_TRUE(
      ends_with(trefoil({"archive", "out", "other", "--metadata", "meta.yaml", "--output", "xml"}), 0));
  EXPECT_EQ(occurrences(read_file(folder / "xml/r1/conf.0004.xml"), "<series>r1</series>"), 1);
  EXPECT_EQ(occurrences(read_file(folder / "xml/r2/conf.0002.xml"), "<series>r2</series>"), 1);
}

}  // namespace
}  // namespace trefoil::test
