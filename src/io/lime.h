// The LIME container: records of a 144-byte header and a payload padded to a multiple of 8 bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.h"

namespace trefoil::lime {

struct Header {
  std::string type;
  std::uint64_t length = 0;
  bool begins_message = true;
  bool ends_message = true;
};

constexpr std::string_view magic_bytes = "\x45\x67\x89\xAB";
constexpr std::int64_t header_size = 144;
using HeaderBytes = std::array<std::byte, header_size>;

// Through c-lime, if the build has it.
HeaderBytes encode_header(const Header& header);
// Nothing, unless the bytes are a header of LIME version 1.
std::optional<Header> decode_header(HeaderBytes bytes);

struct Record {
  Header header;
  std::int64_t offset = 0;  // of the payload
};

constexpr std::size_t max_records = 10000;
constexpr std::uint64_t max_text_bytes = 16 << 20;

struct Contents {
  std::vector<Record> records;
  std::optional<std::int64_t> stray_bytes_from;  // if something that is no record follows the last one
};

// Each record lies wholly inside the file, or else that is refused as damaged. Its padding may be missing.
Contents read_contents(const File& file);

// The payload, less the NULs that some writers end it with.
std::string read_text(const File& file, const Record& record);

// The bytes of a header, and of a whole record.
std::string header_text(const Header& header);
std::string text_record(const std::string& type, std::string_view payload, bool begins_message = true,
                        bool ends_message = true);

}  // namespace trefoil::lime
