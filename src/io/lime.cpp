#include "io/lime.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/errors.h"

namespace trefoil::lime {
namespace {

constexpr std::uint64_t padded(std::uint64_t length) { return (length + 7) / 8 * 8; }

}  // namespace

void damaged(const std::filesystem::path& path, std::string_view cause) {
  throw IoError(fmt::format("{} is damaged: {}", path.string(), cause));
}

std::vector<Record> read_records(const File& file) {
  const std::int64_t size = file.size();
  if (size == 0) damaged(file.path(), "it is empty");
  std::vector<Record> records;
  for (std::int64_t offset = 0; offset < size;) {
    if (records.size() == max_records) damaged(file.path(), fmt::format("over {} records", max_records));
    HeaderBytes bytes{};
    file.read(offset, std::span(bytes).first(std::min(header_size, size - offset)));
    std::optional<Header> header = decode_header(bytes);
    if (!header && offset == 0) throw IoError(fmt::format("{} is not a LIME file", file.path().string()));
    if (size - offset < header_size) damaged(file.path(), "it is truncated inside a record header");
    if (!header) damaged(file.path(), fmt::format("no LIME record header at byte {}", offset));
    std::ranges::replace_if(
        header->type, [](unsigned char c) { return std::isprint(c) == 0; }, '?');
    offset += header_size;
    const auto left = static_cast<std::uint64_t>(size - offset);
    if (header->length > left || padded(header->length) > left) {
      damaged(file.path(),
              fmt::format("it is truncated, or a record length is wrong: {} claims {} bytes, and {} are left",
                          header->type, header->length, left));
    }
    records.push_back({*header, offset});
    offset += static_cast<std::int64_t>(padded(header->length));
  }
  return records;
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
