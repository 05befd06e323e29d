#include "io/header.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "io/file.h"
#include "io/ildg.h"
#include "io/lime.h"
#include "io/milc.h"
#include "io/nersc.h"
#include "io/openqcd.h"

namespace trefoil {
namespace {

// What is often found under the name of a configuration.
[[noreturn]] void refuse_other_file(const File& file, std::string_view start) {
  constexpr std::array<std::pair<std::string_view, const char*>, 6> others{{
      {"\x1f\x8b", "is compressed with gzip: unpack it first"},
      {"BZh", "is compressed with bzip2: unpack it first"},
      {"\xfd\x37zXZ", "is compressed with xz: unpack it first"},
      {"\x28\xb5\x2f\xfd", "is compressed with zstd: unpack it first"},
      {"\x89HDF", "is an HDF5 file, and no gauge configuration"},
      {"version https://git-lfs", "is only Git LFS's pointer to a file: fetch that first"},
  }};
  for (const auto& [magic, nature] : others) {
    if (start.starts_with(magic)) throw IoError(fmt::format("{} {}", file.path().string(), nature));
  }
  if (start.empty()) damaged(file.path(), "it is empty");
  if (start.find_first_not_of('\0') == std::string_view::npos) damaged(file.path(), "it starts with zeros");
  throw IoError(
      fmt::format("{} is not a LIME file (ILDG, SciDAC), nor in the format of NERSC, openQCD or MILC{}",
                  file.path().string(), file.size() < lime::header_size ? ", or else it is truncated" : ""));
}

}  // namespace

FieldHeader read_header(const std::filesystem::path& path, const std::optional<Extents>& size) {
  const File file(path, File::Mode::read);
  const std::string start = file.read_text(0, std::min(file.size(), lime::header_size));
  if (start.starts_with(lime::magic_bytes)) return read_ildg_header(path, size);
  if (starts_as_nersc(start)) return read_nersc_header(file);
  if (starts_as_milc(start)) return read_milc_header(file);
  if (starts_as_openqcd(start)) return read_openqcd_header(file);
  refuse_other_file(file, start);
}

std::string_view format_name(Format format) {
  constexpr std::array names{"ILDG", "NERSC", "openQCD", "MILC"};
  return names.at(static_cast<std::size_t>(format));
}

std::string size_text(const Extents& size) {
  return fmt::format("{}x{}x{}x{}", size[0], size[1], size[2], size[3]);
}

void damaged(const std::filesystem::path& path, std::string_view cause) {
  throw IoError(fmt::format("{} is damaged: {}", path.string(), cause));
}

void verify_length(const std::filesystem::path& path, const FieldHeader& header, std::int64_t stored_bytes) {
  if (std::ranges::min(header.size) < 1 || std::ranges::max(header.size) > max_stored_extent) {
    damaged(path, fmt::format("its extents are {}", size_text(header.size)));
  }
  if (stored_bytes == header.payload_bytes()) return;
  // LIME's records state their lengths, so a cut shows before this.
  const bool is_cut = header.format != Format::ildg && stored_bytes < header.payload_bytes();
  damaged(path, fmt::format(
                    "{}its extents, {} in {} bits, take {} bytes, and its links {}",
                    is_cut ? fmt::format("it is a truncated {} file: ", format_name(header.format)) : "",
                    size_text(header.size), header.storage.precision, header.payload_bytes(), stored_bytes));
}

void verify_checksum(const std::filesystem::path& path, const FieldHeader& header, const Checksum& found) {
  if (!header.checksum || *header.checksum == found) return;
  damaged(path,
          fmt::format("the checksum of its links is {}, and should be {}",
                      checksum_text(header.format, found), checksum_text(header.format, *header.checksum)));
}

void verify_su3(const std::filesystem::path& path, double distance) {
  if (std::isinf(distance)) damaged(path, "a link holds a NaN or an infinity");
  if (distance > su3_tolerance) {
    damaged(path, fmt::format(
                      "a link is not unitary with determinant 1: it is off by {:.1e}, and {:.0e} is allowed",
                      distance, su3_tolerance));
  }
}

std::optional<std::string> verify_plaquette(const std::filesystem::path& path, const FieldHeader& header,
                                            double found) {
  // openQCD stores all bits, so only the rounding of its sum is allowed for. Others print six digits or more,
  // of links that may be rounded afterwards.
  const bool is_openqcd = header.format == Format::openqcd;
  const double rounding = 1e-12 + 1e-16 * std::sqrt(24 * static_cast<double>(volume(header.size)));
  if (!header.plaquette || std::abs(*header.plaquette - found) <= (is_openqcd ? rounding : 2e-6))
    return std::nullopt;
  const std::string difference =
      fmt::format("its header gives the plaquette {:.12f}, and its links {:.12f}", *header.plaquette, found);
  if (is_openqcd) damaged(path, difference + " (or its boundaries are not periodic)");
  if (header.format == Format::nersc && !header.checksum) damaged(path, difference);
  return fmt::format("{}: {}. Either that number is wrong, or the extents {} are", path.string(), difference,
                     size_text(header.size));
}

}  // namespace trefoil
