// LIME files as other programs leave them.
#include <gtest/gtest.h>

#include "io/lime.h"
#include "io/sample_field.h"

namespace trefoil::test {
namespace {

class ForeignLime : public SampleField {
 protected:
  ForeignLime() {
    const File file(original, File::Mode::read);
    for (const auto& [header, offset] : lime::read_contents(file).records) {
      records.push_back(file.read_text(offset, static_cast<std::int64_t>(header.length)));
    }
  }

  std::string file() const {
    return lime::text_record("xlf-info", records[info]) + lime::text_record("ildg-format", records[format]) +
           lime::text_record("ildg-binary-data", records[payload]) +
           lime::text_record("scidac-checksum", records[checksum]);
  }

  enum Record { info, format, payload, checksum };
  std::vector<std::string> records;
};

TEST_F(ForeignLime, MayLackItsLastPaddingEvenIfMoreIsAppended) {
  records[checksum].resize(records[checksum].size() / 8 * 8 + 11, ' ');
  const std::string padded = file();
  for (const int missing : {5, 2})
    EXPECT_TRUE(inspected(padded.substr(0, padded.size() - missing)).header.checksum);
  const std::string unpadded = padded.substr(0, padded.size() - 5);
  EXPECT_EQ(
      inspected(unpadded + lime::text_record("ildg-data-lfn", "lfn://a\n")).header.labels.logical_file_name,
      "lfn://a");
  EXPECT_TRUE(is_refused(padded.substr(0, padded.size() - 6), "truncated"));
}

TEST_F(ForeignLime, MayEndInBytesThatAreNoRecord) {
  for (const std::string& tail : {std::string(512, '\0'), std::string("\n")}) {
    EXPECT_NE(inspected(file() + tail).header.warnings.at(0).find("no LIME record"), std::string::npos);
  }
  std::string without_checksum = read_file(original);
  without_checksum[without_checksum.rfind(lime::magic_bytes)] = 0;
  EXPECT_TRUE(is_refused(without_checksum, "no LIME record header at byte"));
}

TEST_F(ForeignLime, MayHoldNothingButItsLinks) {
  EXPECT_TRUE(is_refused(lime::text_record("ildg-binary-data", records[payload], true, false), "--size"));
  EXPECT_TRUE(read(path) == links);
  EXPECT_TRUE(fails_with([&] { read(path, {{4, 4, 4, 4}}); }, "do not fit the lattice, 4x4x4x4"));
  std::string doubles;
  for (const double real : links) doubles += bytes_of(real, std::endian::big);
  write_file(path, lime::text_record("ildg-binary-data", doubles));
  EXPECT_TRUE(read(path) == links);
}

TEST_F(ForeignLime, MayHaveAFormatThatIsNotWellFormed) {
  records[format] =
      "<f:ildgFormat a=\"b><!-- <lx>9</lx> --><f:precision>32</f:precision><lx unit='a'>4</lx><ly>6</ly>"
      "<lz>8</lz><lt>10</lt>";
  EXPECT_EQ(inspected(file()).header.size, size);
}

TEST_F(ForeignLime, GetsAWarningIfItsPlaquetteIsNotThatOfItsLinks) {
  EXPECT_TRUE(inspected(file()).header.warnings.empty());
  records[format] = replaced(replaced(records[format], "<lx>4", "<lx>10"), "<lt>10", "<lt>4");
  EXPECT_NE(inspected(file()).header.warnings.at(0).find("its header gives the plaquette"),
            std::string::npos);
  records[info] = "plaquette = 0.000000\n";
  EXPECT_TRUE(inspected(file()).header.warnings.empty());
  EXPECT_EQ(
      inspected(file() + lime::text_record("scidac-record-xml", "<a><plaq>0.9</plaq></a>")).header.plaquette,
      std::nullopt);
  records[info] = "";
  EXPECT_EQ(
      inspected(file() + lime::text_record("scidac-record-xml", "<a><plaq>0.9</plaq></a>")).header.plaquette,
      0.9);
}

TEST_F(ForeignLime, HasNoTrajectoryUnlessItStatesOne) {
  for (const std::string number : {"-1", "", "nan", "99999999999999999999"}) {
    records[info] = " trajectory nr = " + number + "\n time = 86400\n";
    const Origin origin = inspected(file()).header.labels.origin;
    EXPECT_EQ(origin.trajectory, std::nullopt) << number;
    EXPECT_EQ(origin.date, "1970-01-02T00:00:00Z");
  }
  for (const char* stated :
       {"trajectory nr = 12, beta = 5", "<xlf-info><trajectory>12</trajectory></xlf-info>"}) {
    records[info] = stated;
    EXPECT_EQ(inspected(file()).header.labels.trajectory(), 12) << stated;
  }
  EXPECT_EQ(number_in_name("a.1/conf.0030"), 30);
  EXPECT_EQ(number_in_name("A653r000n12"), 12);
  EXPECT_EQ(number_in_name("lat.sample.l4444"), std::nullopt);
  EXPECT_EQ(number_in_name("conf."), std::nullopt);
}

TEST_F(ForeignLime, OfSomethingElseIsCalledWhatItIs) {
  const std::string data = lime::text_record("scidac-binary-data", records[payload]);
  EXPECT_TRUE(is_refused(lime::text_record("propagator-type", "DiracFermion_Sink") + data, "a propagator"));
  EXPECT_TRUE(is_refused(
      lime::text_record("scidac-private-record-xml", "<r><datatype>QDP_F3_ColorVector</datatype></r>") + data,
      "it holds QDP_F3_ColorVector"));
  records[format] = replaced(records[format], "su3gauge", "su2gauge");
  EXPECT_TRUE(is_refused(file(), "it holds the field su2gauge"));
  EXPECT_TRUE(is_refused("\x1f\x8b\x08", "gzip"));
  EXPECT_TRUE(is_refused("version https://git-lfs.github.com/spec/v1\n", "Git LFS"));
  EXPECT_TRUE(is_refused(std::string(4096, '\0'), "starts with zeros"));
  EXPECT_TRUE(is_refused(records[payload], "nor in the format of NERSC, openQCD or MILC"));
}

}  // namespace
}  // namespace trefoil::test
