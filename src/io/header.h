// A configuration's header, in any of the formats that we read.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/checksum.h"
#include "io/labels.h"

namespace trefoil {

struct FieldHeader {
  Format format = Format::ildg;
  Extents size{};
  Storage storage;
  std::int64_t payload_offset = 0;
  std::optional<Checksum> checksum;  // as stated; not every file has one
  std::optional<double> plaquette;   // likewise
  Labels labels;
  std::vector<std::string> warnings;  // each names the file

  std::int64_t payload_bytes() const { return volume(size) * storage.site_bytes(); }
};

constexpr int max_stored_extent = 1 << 13;  // keeps the size of a payload within 63 bits

// Knows the format by the content. Checks everything but the links themselves, and allocates nothing large.
// `size` serves a file that does not state its own. Throws IoError; InputError for a provenance record of a
// later version.
FieldHeader read_header(const std::filesystem::path& path, const std::optional<Extents>& size = {});

// "NERSC"
std::string_view format_name(Format format);

// "24x24x24x48"
std::string size_text(const Extents& size);

// Throws the IoError for a damaged file.
[[noreturn]] void damaged(const std::filesystem::path& path, std::string_view cause);

// These refuse a file as damaged, by its likeliest cause. `stored_bytes` is what it has for its links.
void verify_length(const std::filesystem::path& path, const FieldHeader& header, std::int64_t stored_bytes);
void verify_checksum(const std::filesystem::path& path, const FieldHeader& header, const Checksum& found);
void verify_su3(const std::filesystem::path& path, double distance);

// Compares the stated plaquette with that of the links as stored. Where it stands in for a checksum, a
// difference is damage. Otherwise it gives a warning, since sound files with a wrong plaquette exist.
std::optional<std::string> verify_plaquette(const std::filesystem::path& path, const FieldHeader& header,
                                            double found);

}  // namespace trefoil
