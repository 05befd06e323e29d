#include "io/configuration.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <random>

#include "base/errors.h"
#include "io/ildg.h"
#include "io/inspection.h"
#include "io/lime.h"
#include "support/data.h"
#include "support/scratch.h"

namespace trefoil::test {
namespace {

constexpr Extents sample_size{4, 6, 8, 10};

std::string tmlqcd_sample() { return data_path("runs/gauge-iwasaki-noncubic/expected/conf.save"); }

std::string encoded(std::span<const double> reals, int precision) {
  std::string bytes(reals.size() * precision / 8, '\0');
  encode_links(reals, {precision}, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

class Configuration : public testing::Test {
 protected:
  Configuration() : links(read(tmlqcd_sample())) {}

  std::vector<double> read(const std::filesystem::path& file, const Partition& partition = {sample_size},
                           bool tile = false) const {
    std::vector<double> block(volume(partition.local()) * reals_per_site);
    read_configuration(io, file, partition, block, tile);
    return block;
  }

  std::string refusal() const {
    try {
      inspect_configuration(path);
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  }

  static Labels labels() {
    return {"info", "lfn://a/b",
            Provenance{"code", -1, ~0ULL, "a: \"<&]]>\"\n  b: é\n", "1 2 3", true, "a", "date", "host"}};
  }

  IoGroup io;
  Scratch folder;
  std::filesystem::path path = folder / "conf";
  std::vector<double> links;
};

TEST_F(Configuration, OfTmlqcdHasThePlaquetteThatItStates) {
  const Inspection found = inspect_configuration(data_path("runs/nf211-hot/expected/conf.save"));
  EXPECT_NEAR(found.plaquette, std::stod(found.header.labels.xlf_info.substr(11)), 1e-12);
  EXPECT_EQ(found.header.labels.trajectory(), 2);
  EXPECT_EQ(found.header.labels.origin.code, "tmLQCD 6.1.0");
  const Inspection uneven = inspect_configuration(tmlqcd_sample());
  EXPECT_NEAR(uneven.plaquette, std::stod(uneven.header.labels.xlf_info.substr(11)), 1e-8);
}

TEST_F(Configuration, IsWrittenWithTmlqcdsChecksum) {
  write_configuration(io, path, {sample_size}, links, 32, labels());
  EXPECT_EQ(read_ildg_header(path).checksum, read_ildg_header(tmlqcd_sample()).checksum);
}

TEST_F(Configuration, ComesBackWithItsLabels) {
  links[0] += 1e-12;
  write_configuration(io, path, {sample_size}, links, 64, labels());
  EXPECT_EQ(read(path), links);
  const Labels back = read_ildg_header(path).labels;
  EXPECT_EQ(ildg_prologue(sample_size, {}, back), ildg_prologue(sample_size, {}, labels()));
  EXPECT_EQ(back.logical_file_name, "lfn://a/b");
  EXPECT_TRUE(stores_links(io, path, {sample_size}, links));
  links.back() += 1e-15;
  EXPECT_FALSE(stores_links(io, path, {sample_size}, links));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST_F(Configuration, IsFramedInWholeMessages) {
  write_configuration(io, path, {sample_size}, links, 64, labels());
  bool is_between_messages = true;
  for (const lime::Record& record : lime::read_contents(File(path, File::Mode::read)).records) {
    EXPECT_EQ(record.header.begins_message, is_between_messages) << record.header.type;
    is_between_messages = record.header.ends_message;
  }
  EXPECT_TRUE(is_between_messages);
}

// tmLQCD frames its files with c-lime, so this holds either of our framings against it.
TEST_F(Configuration, HeadersHaveTheBytesOfCLime) {
  const File file(tmlqcd_sample(), File::Mode::read);
  std::string again;
  for (const auto& [header, offset] : lime::read_contents(file).records) {
    again += lime::text_record(header.type, file.read_text(offset, static_cast<std::int64_t>(header.length)),
                               header.begins_message, header.ends_message);
  }
  EXPECT_TRUE(again == read_file(tmlqcd_sample()));
}

TEST_F(Configuration, OfGridMayHaveTwoRows) {
  std::string payload;
  for (std::size_t i = 0; i < links.size(); i += reals_per_link)
    payload += encoded(std::span(links).subspan(i, reals_per_link), 32).substr(0, 12 * sizeof(float));
  const Checksum sum =
      checksum_of(Format::ildg, std::as_bytes(std::span(payload)), {32, 2}, {sample_size}, 0);
  const auto text = [](const std::string& type, const std::string& xml) {
    return lime::text_record(type, xml + '\0');
  };
  write_file(
      path, text("grid-format", "<FieldMetaData/>") +
                text("ildg-format",
                     "<ildgFormat><version>1.2</version><field> su3gauge </field><precision>32</precision>"
                     "<rows>2</rows><lx>4</lx><ly>6</ly><lz>8</lz><lt>\r\n10\r\n</lt></ildgFormat>") +
                lime::text_record("ildg-binary-data", payload) +
                text("scidac-checksum",
                     (std::ostringstream() << std::hex << "<scidacChecksum><suma>" << sum.a << "</suma><sumb>"
                                           << sum.b << "</sumb></scidacChecksum>")
                         .str()) +
                text("ildg-data-lfn", "lfn://grid"));
  const std::vector<double> completed = read(path);
  for (std::size_t i = 0; i < links.size(); ++i) ASSERT_NEAR(completed[i], links[i], 3e-7) << i;
  EXPECT_EQ(read_ildg_header(path).labels.logical_file_name, "lfn://grid");
}

TEST_F(Configuration, OfQioMayLackTheIldgRecords) {
  write_file(path,
             lime::text_record("scidac-private-file-xml", "<scidacFile><dims>4 6 8 10 </dims></scidacFile>") +
                 lime::text_record("scidac-private-record-xml", "<r><precision>F</precision></r>") +
                 lime::text_record("scidac-binary-data", encoded(links, 32)));
  EXPECT_EQ(read(path), links);
}

TEST_F(Configuration, TilesEachBlockOfALargerLattice) {
  for (int rank = 0; rank < 4; ++rank) {
    const Partition partition{{12, 6, 8, 20}, {2, 1, 2, 1}, rank};
    const std::vector<double> block = read(tmlqcd_sample(), partition, true);
    for (std::int64_t site = 0; site < volume(partition.local()); ++site) {
      Extents x = coordinates(site, partition.local());
      for (int mu = 0; mu < 4; ++mu) x[mu] = (x[mu] + partition.origin()[mu]) % sample_size[mu];
      ASSERT_EQ(host_link(block, 4 * site + 3), host_link(links, 4 * lexicographic(x, sample_size) + 3));
    }
  }
}

TEST_F(Configuration, OfSeveralChunksComesBack) {
  const Partition larger{{12, 12, 16, 20}};
  ASSERT_GT(volume(larger.global), IoGroup::chunk_sites);
  const std::vector<double> tiled = read(tmlqcd_sample(), larger, true);
  write_configuration(io, path, larger, tiled, 32, {});
  EXPECT_TRUE(read(path, larger) == tiled);
  EXPECT_NEAR(inspect_configuration(path).plaquette, inspect_configuration(tmlqcd_sample()).plaquette, 1e-13);
}

TEST_F(Configuration, IsRefusedWhereverItIsCutShort) {
  write_configuration(io, path, {sample_size}, links, 32, labels());
  const FieldHeader header = read_ildg_header(path);
  const std::int64_t whole = std::ssize(read_file(path));
  const std::int64_t without_name = whole - std::ssize(lime::text_record("ildg-data-lfn", "lfn://a/b"));
  const lime::Record checksum = lime::read_contents(File(path, File::Mode::read)).records.end()[-2];
  // Within its padding, the last record is whole.
  const std::int64_t name_padding = 8 - std::ssize(std::string("lfn://a/b")) % 8;
  for (std::int64_t size = whole - name_padding - 1; size >= 0; --size) {
    if (size == header.payload_offset + header.payload_bytes() - 10) size = header.payload_offset + 10;
    if (size == without_name) size = checksum.offset + static_cast<std::int64_t>(checksum.header.length) - 1;
    std::filesystem::resize_file(path, size);
    ASSERT_NE(refusal(), "") << size;
  }
}

TEST_F(Configuration, WithAnyBitFlippedIsRefusedOrGivesTheSameChain) {
  const Partition small{{4, 4, 4, 4}};
  links = read(data_path("runs/nf211-hot/expected/conf.save"), small);
  write_configuration(io, path, small, links, 64, labels());
  const std::string good = read_file(path);
  const auto payload = static_cast<std::size_t>(read_ildg_header(path).payload_offset);
  const File file(path, File::Mode::update);
  std::mt19937 random(7);
  for (std::size_t at = 0; at<good.size(); at += at> payload && at + 2000 < good.size() ? 997 : 3) {
    file.write(static_cast<std::int64_t>(at),
               std::string(1, static_cast<char>(good[at] ^ (1 << random() % 8))));
    try {
      EXPECT_TRUE(read(path, small) == links) << at;
      EXPECT_EQ(read_ildg_header(path).labels.provenance.value_or(Provenance{}).generator_state, "1 2 3")
          << at;
    } catch (const IoError& error) {
      EXPECT_NE(std::string(error.what()).find(path.string()), std::string::npos);
    }
    file.write(static_cast<std::int64_t>(at), good.substr(at, 1));
  }
}

TEST_F(Configuration, IsRefusedPastTheLimitsOrIfAmbiguous) {
  const std::string sample = read_file(tmlqcd_sample());
  write_file(path, sample + sample);
  EXPECT_NE(refusal().find("holds 2 fields"), std::string::npos);
  std::string many;
  for (std::size_t i = 0; i < lime::max_records; ++i) many += lime::text_record("filler", "");
  write_file(path, sample + many);
  EXPECT_NE(refusal().find("over 10000 records"), std::string::npos);
  write_file(path, sample + lime::header_text({"ildg-data-lfn", 1ULL << 30}));
  std::filesystem::resize_file(path, sample.size() + lime::header_size + (1ULL << 30));
  EXPECT_NE(refusal().find("text may take"), std::string::npos);
  path = folder.path();
  EXPECT_NE(refusal(), "");
}

TEST(Payload, PositionsAndChecksumsHoldAtTheFarCornerOfAHugeLattice) {
  constexpr Extents size{192, 192, 192, 384};
  constexpr std::int64_t last = 192LL * 192 * 192 * 384 - 1;
  const Partition corner{size, {2, 4, 4, 4}, 127};
  const std::int64_t last_here = volume(corner.local()) - 1;
  EXPECT_EQ(file_position(corner, last_here), last);
  EXPECT_EQ(file_position(corner, 0), 96 + 192 * (144 + 192 * (144 + 192 * 288LL)));
  EXPECT_EQ(file_position({size}, last), last);

  const std::vector<std::byte> site(576, std::byte{1});
  const std::uint32_t crc = checksum_of(Format::ildg, site, {}, {size}, 0).a;
  EXPECT_EQ(checksum_of(Format::ildg, site, {}, corner, last_here),
            (Checksum{std::rotl(crc, last % 29), std::rotl(crc, last % 31)}));

  const std::string prologue = ildg_prologue(size, {}, {});
  lime::HeaderBytes bytes{};
  prologue.copy(reinterpret_cast<char*>(bytes.data()), bytes.size(), prologue.size() - bytes.size());
  EXPECT_EQ(lime::decode_header(bytes).value_or(lime::Header{}).length, 1'565'515'579'392U);
}

}  // namespace
}  // namespace trefoil::test
