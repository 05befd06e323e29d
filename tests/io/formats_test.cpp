// The formats of NERSC, MILC and openQCD. The files are made here, from the formats' descriptions.
#include <gtest/gtest.h>

#include <bit>
#include <sstream>

#include "io/sample_field.h"

namespace trefoil::test {
namespace {

constexpr std::endian big = std::endian::big;
constexpr std::endian little = std::endian::little;

class Formats : public SampleField {
 protected:
  std::string nersc(const Storage& storage, const std::string& reals, const std::string& end = "\n") const {
    std::string payload;
    std::uint32_t sum = 0;
    for (std::size_t i = 0; i < links.size(); ++i) {
      if (static_cast<int>(i % 18) >= 6 * storage.rows) continue;
      const auto single = static_cast<float>(links[i]);
      const auto bits = std::bit_cast<std::uint64_t>(links[i]);
      payload +=
          storage.precision == 32 ? bytes_of(single, storage.order) : bytes_of(links[i], storage.order);
      sum += storage.precision == 32 ? std::bit_cast<std::uint32_t>(single) : bits + (bits >> 32);
    }
    std::ostringstream text;
    text.precision(10);
    text << "BEGIN_HEADER" << end << "DATATYPE = 4D_SU3_GAUGE" << (storage.rows == 3 ? "_3x3" : "") << end;
    for (int mu = 0; mu < 4; ++mu) text << "DIMENSION_" << mu + 1 << " = " << size[mu] << end;
    if (!reals.empty()) text << "FLOATING_POINT=" << reals << end;
    text << "SEQUENCE_NUMBER = 250" << end << "PLAQUETTE  = " << plaquette << end
         << "CHECKSUM =   " << std::hex << sum << end << "END_HEADER" << end;
    return text.str() + payload;
  }

  std::string milc(std::endian order) const {
    std::string payload;
    std::uint32_t sum29 = 0;
    std::uint32_t sum31 = 0;
    for (int i = 0; i < std::ssize(links); ++i) {
      const auto word = std::bit_cast<std::uint32_t>(static_cast<float>(links[i]));
      payload += bytes_of(word, order);
      sum29 ^= std::rotl(word, i % 29);
      sum31 ^= std::rotl(word, i % 31);
    }
    std::string header = bytes_of(20103, order);
    for (const int extent : size) header += bytes_of(extent, order);
    header += "Thu Feb 12 13:40:21 1998";
    header.resize(88, '\0');
    return header + bytes_of(sum29, order) + bytes_of(sum31, order) + payload;
  }

  std::string openqcd() const {
    std::string file;
    for (const int mu : {3, 0, 1, 2}) file += bytes_of(size[mu], little);
    file += bytes_of(3 * plaquette, little);
    for (int place = 0; place < volume(size); ++place) {
      const auto [z, y, x, t] = coordinates(place, {size[2], size[1], size[0], size[3]});
      if ((x + y + z + t) % 2 == 0) continue;
      for (const int mu : {3, 0, 1, 2}) {
        for (const int back : {0, 1}) {
          Extents site{x, y, z, t};
          site[mu] = (site[mu] - back + size[mu]) % size[mu];
          for (int i = 0; i < 18; ++i)
            file += bytes_of(links[(4 * lexicographic(site, size) + mu) * 18 + i], little);
        }
      }
    }
    return file;
  }

  // By too little to show in the unitarity.
  static std::string flipped(std::string file, std::size_t from_end) {
    file[file.size() - from_end] ^= 4;
    return file;
  }

  double plaquette = inspect_configuration(original).plaquette;
};

TEST_F(Formats, NerscIsReadWithEitherRowsPrecisionAndByteOrder) {
  const std::vector<std::pair<Storage, std::string>> kinds{
      {{64, 3, big}, "IEEE64BIG"},       {{64, 2, little}, "IEEE64LITTLE"},
      {{32, 3, little}, "IEEE32LITTLE"}, {{32, 2, big}, "IEEE32BIG"},
      {{32, 2, big}, "IEEE32"},          {{32, 3, little}, "IEEE32"},
      {{64, 3, little}, "IEEE64"},       {{32, 2, big}, ""}};
  for (const auto& [storage, reals] : kinds) {
    write_file(path, nersc(storage, reals, storage.precision == 32 ? "\n" : "\r\n"));
    const std::vector<double> back = read(path);
    double worst = 0;
    for (std::size_t i = 0; i < links.size(); ++i) worst = std::max(worst, std::abs(back[i] - links[i]));
    EXPECT_LE(worst, storage.rows == 3 ? 0 : 3e-7) << reals;
  }
  const Inspection found = inspect_configuration(path);
  EXPECT_TRUE(found.header.warnings.empty());
  EXPECT_EQ(found.header.labels.trajectory(), 250);
}

TEST_F(Formats, NerscIsVerified) {
  const std::string good = nersc({32}, "IEEE32BIG");
  EXPECT_TRUE(is_refused(flipped(good, 1), "checksum"));
  EXPECT_TRUE(fails_with([&] { read(path); }, "checksum"));
  EXPECT_TRUE(is_refused(good.substr(0, good.size() - 1), "truncated NERSC"));
  EXPECT_TRUE(is_refused(good.substr(0, 100), "truncated"));
  EXPECT_TRUE(is_refused(replaced(good, "DIMENSION_2", "DIMENSION_5"), "no valid DIMENSION_2"));
  EXPECT_TRUE(is_refused(replaced(good, "SU3", "SU2"), "DATATYPE '4D_SU2_GAUGE_3x3'"));
  EXPECT_TRUE(is_refused(replaced(good, "IEEE32BIG", "TIDSP32"), "FLOATING_POINT"));
  const std::string other_plaquette = replaced(good, "  = 0.", "  = 0.0");
  EXPECT_EQ(inspected(other_plaquette).header.warnings.size(), 1);
  EXPECT_TRUE(is_refused(replaced(other_plaquette, "CHECKSUM", "COMMENT"), "plaquette"));
  // As Grid numbers all of its files.
  EXPECT_EQ(inspected(replaced(good, "= 250", "= 1")).header.labels.trajectory(), std::nullopt);
}

TEST_F(Formats, MilcIsReadInEitherByteOrderAndVerified) {
  for (const std::endian order : {big, little}) {
    write_file(path, milc(order));
    EXPECT_TRUE(read(path) == links);
  }
  const std::string good = milc(big);
  EXPECT_EQ(inspected(good).header.labels.origin.date, "Thu Feb 12 13:40:21 1998");
  EXPECT_TRUE(is_refused(flipped(good, 1), "checksum"));
  EXPECT_TRUE(is_refused(good.substr(0, good.size() - 4), "truncated MILC"));
  EXPECT_TRUE(is_refused(good.substr(0, 50), "truncated"));
  EXPECT_TRUE(is_refused(bytes_of(59354, little) + good.substr(4), "before version 5"));
  EXPECT_TRUE(is_refused(std::string(good).replace(87, 1, "\1"), "listed by node"));
}

TEST_F(Formats, OpenQcdIsReadAndVerified) {
  const std::string good = openqcd();
  EXPECT_EQ(inspected(good).plaquette, plaquette);
  EXPECT_TRUE(read(path) == links);
  EXPECT_TRUE(is_refused(flipped(good, 12), "plaquette"));
  EXPECT_TRUE(is_refused(good.substr(0, good.size() - 8), "truncated openQCD"));
  EXPECT_TRUE(is_refused(good.substr(0, 20), "truncated"));
  for (std::int64_t site = lexicographic({0, 0, 0, size[3] - 1}, size); site < volume(size); ++site) {
    std::fill_n(&links[(4 * site + 3) * 18], 18, 0);
  }
  EXPECT_TRUE(is_refused(openqcd(), "open boundaries"));
}

TEST_F(Formats, EachTilesTheBlocksOfALargerLattice) {
  const Partition block{{12, 6, 8, 10}, {2, 1, 2, 5}, 7};
  const std::vector<double> expected = read(original, block, true);
  for (const std::string& file : {nersc({32, 3, little}, "IEEE32LITTLE"), milc(little), openqcd()}) {
    write_file(path, file);
    EXPECT_TRUE(read(path, block, true) == expected);
  }
}

}  // namespace
}  // namespace trefoil::test
