#include "io/lime.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/errors.h"
#include "io/header.h"

namespace trefoil::lime {
namespace {

constexpr std::uint64_t padded(std::uint64_t length) { return (length + 7) / 8 * 8; }

bool starts_record(const File& file, std::int64_t offset) {
  const std::int64_t length = std::min(std::ssize(magic_bytes), file.size() - offset);
  return length > 0 && magic_bytes.starts_with(file.read_text(offset, length));
}

Record read_record(const File& file, std::int64_t offset) {
  if (file.size() - offset < header_size) damaged(file.path(), "it is truncated inside a record header");
  HeaderBytes bytes{};
  file.read(offset, bytes);
  std::optional<Header> header = decode_header(bytes);
  if (!header) damaged(file.path(), fmt::format("no LIME record header at byte {}", offset));
  std::ranges::replace_if(
      header->type, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
  const auto left = static_cast<std::uint64_t>(file.size() - offset - header_size);
  if (header->length > left) {
    damaged(file.path(),
            fmt::format("it is truncated, or a record length is wrong: {} claims {} bytes, and {} are left",
                        header->type, header->length, left));
  }
  return {*header, offset + header_size};
}

}  // namespace

Contents read_contents(const File& file) {
  if (file.size() == 0) damaged(file.path(), "it is empty");
  if (!starts_record(file, 0)) throw IoError(fmt::format("{} is not a LIME file", file.path().string()));
  Contents contents;
  for (std::int64_t offset = 0; offset < file.size();) {
    if (contents.records.size() == max_records)
      damaged(file.path(), fmt::format("over {} records", max_records));
    if (!starts_record(file, offset)) {
      contents.stray_bytes_from = offset;
      break;
    }
    const Record& record = contents.records.emplace_back(read_record(file, offset));
    offset = record.offset + static_cast<std::int64_t>(record.header.length);
    // Some writers leave out the last padding, and more records may be appended to their files.
    if (!starts_record(file, offset))
      offset = record.offset + static_cast<std::int64_t>(padded(record.header.length));
  }
  return contents;
}

std::string read_text(const File& file, const Record& record) {
  if (record.header.length > max_text_bytes) {
    damaged(file.path(), fmt::format("the record length of {} is {} bytes, and text may take {}",
                                     record.header.type, record.header.length, max_text_bytes));
  }
  std::string text = file.read_text(record.offset, static_cast<std::int64_t>(record.header.length));
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

std::string header_text(const Header& header) {
  const HeaderBytes bytes = encode_header(header);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string text_record(const std::string& type, std::string_view payload, bool begins_message,
                        bool ends_message) {
  std::string record = header_text({type, payload.size(), begins_message, ends_message});
  record += payload;
  record.resize(padded(record.size()), '\0');
  return record;
}

}  // namespace trefoil::lime
