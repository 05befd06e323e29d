#include "io/milc.h"

#include <fmt/core.h>

#include "base/errors.h"
#include "io/byte_order.h"
#include "io/words.h"

namespace trefoil {
namespace {

// The header is the magic number, the extents, a date, the order of the sites, and the two checksums.
constexpr std::uint32_t milc_magic = 20103;
constexpr std::array<std::uint32_t, 2> retired_milc_magics{59354, 53546};
constexpr int milc_date_offset = 20;
constexpr int milc_date_bytes = 64;
constexpr int milc_order_offset = milc_date_offset + milc_date_bytes;
constexpr int milc_header_bytes = milc_order_offset + 12;

std::uint32_t milc_word(std::string_view header, int offset, std::endian order) {
  return load_number<std::uint32_t>(reinterpret_cast<const std::byte*>(header.data()) + offset, order);
}

std::optional<std::endian> milc_byte_order(std::string_view start) {
  if (start.size() < sizeof(milc_magic)) return std::nullopt;
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    const std::uint32_t first = milc_word(start, 0, order);
    if (first == milc_magic || std::ranges::count(retired_milc_magics, first) > 0) return order;
  }
  return std::nullopt;
}

}  // namespace

bool starts_as_milc(std::string_view start) { return milc_byte_order(start).has_value(); }

FieldHeader read_milc_header(const File& file) {
  if (file.size() < milc_header_bytes) damaged(file.path(), "it is truncated inside its MILC header");
  const std::string bytes = file.read_text(0, milc_header_bytes);
  const std::endian order = milc_byte_order(bytes).value_or(std::endian::big);
  const auto word = [&](int offset) { return milc_word(bytes, offset, order); };
  if (word(0) != milc_magic || word(milc_order_offset) != 0) {
    throw IoError(
        fmt::format("{} is a MILC file {}, which trefoil does not read: have MILC save it with save_serial",
                    file.path().string(),
                    word(0) != milc_magic ? "from before version 5" : "with its sites listed by node"));
  }
  FieldHeader header;
  header.format = Format::milc;
  for (int mu = 0; mu < 4; ++mu) header.size[mu] = static_cast<int>(word(4 + 4 * mu));
  header.storage = {32, 3, order};
  header.payload_offset = milc_header_bytes;
  header.checksum = {word(milc_order_offset + 4), word(milc_order_offset + 8)};
  const std::string date = bytes.substr(milc_date_offset, milc_date_bytes);
  header.labels.origin.date = on_one_line(trimmed(date.substr(0, date.find('\0'))));
  verify_length(file.path(), header, file.size() - milc_header_bytes);
  return header;
}

}  // namespace trefoil
