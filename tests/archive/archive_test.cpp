#include "archive/archive.h"

#include <gtest/gtest.h>

#include <pugixml.hpp>

#include "archive/theory.h"
#include "base/errors.h"
#include "io/conversion.h"
#include "io/file.h"
#include "support/data.h"
#include "support/scratch.h"

namespace trefoil::test {
namespace {

constexpr const char* metadata = R"(
collaboration: A & B
project: "<ends> ]]> 'q'"
markov_chain_uri: mc://ldg/a&b/toy
license: https://creativecommons.org/licenses/by/4.0/
participant: {name: Name, institution: Universität}
machine: {name: Machine, institution: Centre, type: 1}
)";

template <class Work>
std::string refusal_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

#define EXPECT_REFUSED(statement, cause) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, refusal_of([&] { statement; }))

// On copies of a folder of release 0.1.
class Archive : public testing::Test {
 protected:
  Archive() {
    write_file(folder / "meta.yaml", metadata);
    std::filesystem::copy(data_path("releases/0.1/philox/out"), folder / "a");
    std::filesystem::create_directory(folder / "b");
  }

  void archive(std::vector<std::string> chains) const {
    for (std::string& chain : chains) chain = folder / chain;
    write_archive(chains, load_archive_metadata(folder / "meta.yaml"), folder / "xml");
  }

  std::string stated(const std::string& file, const std::string& xpath) const {
    pugi::xml_document document;
    EXPECT_TRUE(document.load_file((folder / "xml" / file).c_str())) << file;
    return document.select_node(xpath.c_str()).node().child_value();
  }

  Scratch folder;
};

TEST_F(Archive, StatesTheEnsembleAndEachKeptField) {
  archive({"a", "a/"});
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder / "xml"), {}), 2);
  EXPECT_EQ(stated("ensemble.xml", "//collaboration"), "A & B");
  EXPECT_EQ(stated("ensemble.xml", "//projectName"), "<ends> ]]> 'q'");
  EXPECT_EQ(stated("ensemble.xml", "//iwasakiRGGluonAction/c0"), "3.648");
  EXPECT_EQ(stated("ensemble.xml", "//wilsonCloverTmMassSplitQuarkAction/numberOfFlavours"), "2");
  EXPECT_EQ(stated("ensemble.xml", "//quarkField/boundaryCondition/t"), "antiperiodic");
  EXPECT_EQ(stated("ensemble.xml", "//exact"), "true");
  EXPECT_EQ(stated("conf.0002.xml", "//participant/institution"), "Universität");
  EXPECT_EQ(stated("conf.0002.xml", "//update"), "2");
  // What cksum of GNU coreutils prints for the payload.
  EXPECT_EQ(stated("conf.0002.xml", "//crcCheckSum"), "2512146137");
  EXPECT_EQ(stated("conf.0002.xml", "//archiveEvent/date"), "2026-12-25T17:01:52Z");
}

TEST_F(Archive, RefusesTwoFilesOfOneNameUntilOneIsRelabelled) {
  std::filesystem::copy(folder / "a/conf.0002", folder / "b");
  EXPECT_REFUSED(archive({"a", "b"}), "--format ildg --lfn lfn://");
  EXPECT_FALSE(std::filesystem::exists(folder / "xml"));
  std::filesystem::remove(folder / "b/conf.0002");
  convert_configuration(folder / "a/conf.0002", folder / "b/conf.0002",
                        {.logical_file_name = "lfn://b/conf.0002"});
  archive({"a", "b"});
  EXPECT_EQ(stated("123456/conf.0002.xml", "//series"), "123456");
  EXPECT_EQ(stated("123456_2/conf.0002.xml", "//dataLFN"), "lfn://b/conf.0002");
}

TEST_F(Archive, WritesNothingForADamagedFileOrAnotherEnsemble) {
  EXPECT_REFUSED(archive({"a", "b"}), "holds no conf.NNNN");
  std::filesystem::copy(data_path("releases/0.1/ranlux/out/conf.0002"), folder / "b");
  EXPECT_REFUSED(archive({"a", "b"}), "two ensembles");
  const FieldHeader header = read_header(folder / "a/conf.0002");
  File(folder / "a/conf.0002", File::Mode::update).write(header.payload_offset + 3, "?");
  EXPECT_REFUSED(archive({"a"}), "conf.0002 is damaged");
  EXPECT_FALSE(std::filesystem::exists(folder / "xml"));
}

TEST_F(Archive, ReplacesItsOwnDocumentsButNotThoseOfAnotherChain) {
  archive({"a"});
  archive({"a"});
  std::filesystem::copy(data_path("releases/0.1/ranlux/out/conf.0002"), folder / "b");
  EXPECT_REFUSED(archive({"b"}), "describes another field");
}

TEST_F(Archive, NamesWhatIsWrongInTheMetadata) {
  const std::vector<std::array<std::string, 3>> mistakes{{"license", "licence", "license"},
                                                         {", type: 1", "", "type"},
                                                         {"Name", "\"\"", "participant.name"},
                                                         {"ä", "\xe4", "UTF-8"},
                                                         {"mc://ldg", "ldg", "expected a URI"},
                                                         {"toy", "100%", "expected a URI"},
                                                         {"mc://ldg", "mc://ldg:etmc", "expected a URI"}};
  for (const auto& [from, to, cause] : mistakes) {
    std::string text = metadata;
    write_file(folder / "meta.yaml", text.replace(text.find(from), from.size(), to));
    EXPECT_REFUSED(archive({"a"}), cause);
  }
}

Input two_plus_one(const std::vector<std::string>& settings = {}) {
  return parse_input(R"(
lattice: {size: [4, 4, 4, 8]}
action:
  gauge: {type: tlsym, beta: 3.9}
  quarks:
    strange: {kappa: 0.12, csw: 1.5, rational: {degree: 4, range: [0.01, 3]}}
    light: {kappa: 0.13, mu: 0.01}
    split: {kappa: 0.13, mu: 0.2}
  monomials:
    - {type: det, quark: split, level: 0}
    - {type: ratio, quark: [light, split], level: 0}
    - {type: rational, quark: strange, level: 0}
integrator: {levels: [{scheme: 2mn, steps: 1}]}
)",
                     "input", settings);
}

TEST(StatedTheory, HasOnlyTheSeaQuarks) {
  EXPECT_EQ(
      theory_text(stated_theory(two_plus_one())),
      "4x4x4x8, treelevelSymanzikGluonAction (beta 3.9, normalisation cs_sum_to_one, c0 1.66666666666667, "
      "c1 -0.0833333333333333, c2 0, c3 0), wilsonTmQuarkAction (numberOfFlavours 2, kappa 0.13, mu 0.01), "
      "cloverQuarkAction (numberOfFlavours 1, kappa 0.12, cSW 1.5), antiperiodic in t");
  EXPECT_EQ(uncorrected_rationals(two_plus_one()).at(0),
            Parameters::value_type("zolotarev.strange.degree", "4"));
}

TEST(StatedTheory, IsRefusedWithTheReason) {
  EXPECT_REFUSED(stated_theory(two_plus_one({"lattice.theta=[0,0.5,0,1]"})), "theta = 0.5 in y");
  EXPECT_REFUSED(stated_theory(two_plus_one({"action.gauge.anisotropy=0.1"})), "anisotropy");
  EXPECT_REFUSED(stated_theory(two_plus_one({"action.gauge={c1: -0.2, beta: 2}"})), "c1 = -0.2");
  EXPECT_REFUSED(stated_theory(two_plus_one({"action.incomplete=true", "action.monomials.0.rho=0.1"})),
                 "incomplete");
}

}  // namespace
}  // namespace trefoil::test
