#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>

#include "base/errors.h"
#include "io/byte_order.h"
#include "io/lime.h"

#ifdef TREFOIL_CLIME
extern "C" {
#include <lime.h>
}
#endif

namespace trefoil::lime {
namespace {

constexpr std::uint32_t magic = 0x456789AB;
constexpr std::uint16_t lime_version = 1;
constexpr std::size_t version_offset = 4;

// c-lime would end the process on another version, and overrun a type without its NUL.
bool is_header(const HeaderBytes& bytes) {
  return load_number<std::uint32_t>(bytes.data()) == magic &&
         load_number<std::uint16_t>(&bytes[version_offset]) == lime_version && bytes.back() == std::byte{0};
}

#ifdef TREFOIL_CLIME

// c-lime keeps the header in a global variable.
std::mutex clime_mutex;

template <class Object, class Destroy>
std::unique_ptr<Object, Destroy> owned(Object* object, Destroy destroy) {
  if (object == nullptr) throw std::bad_alloc();
  return {object, destroy};
}

void close_stream(std::FILE* stream) { (void)std::fclose(stream); }

HeaderBytes pack(Header header) {
  const std::lock_guard lock(clime_mutex);
  HeaderBytes bytes{};
  const auto stream = owned(fmemopen(bytes.data(), bytes.size(), "r+"), close_stream);
  const auto writer = owned(limeCreateWriter(stream.get()), limeDestroyWriter);
  const auto record =
      owned(limeCreateHeader(header.begins_message, header.ends_message, header.type.data(), header.length),
            limeDestroyHeader);
  if (limeWriteRecordHeader(record.get(), writer.get()) != LIME_SUCCESS || std::fflush(stream.get()) != 0) {
    throw IoError("c-lime cannot write the header of " + header.type);
  }
  return bytes;
}

Header unpack(HeaderBytes& bytes) {
  const std::lock_guard lock(clime_mutex);
  const auto stream = owned(fmemopen(bytes.data(), bytes.size(), "r"), close_stream);
  const auto reader = owned(limeCreateReader(stream.get()), limeDestroyReader);
  if (limeReaderNextRecord(reader.get()) != LIME_SUCCESS) throw IoError("c-lime cannot read a header");
  return {limeReaderType(reader.get()), limeReaderBytes(reader.get()), limeReaderMBFlag(reader.get()) == 1,
          limeReaderMEFlag(reader.get()) == 1};
}

#else

constexpr std::size_t flags_offset = 6;
constexpr std::size_t length_offset = 8;
constexpr std::size_t type_offset = 16;
constexpr std::byte begin_flag{0x80};
constexpr std::byte end_flag{0x40};

HeaderBytes pack(const Header& header) {
  HeaderBytes bytes{};
  store_number(bytes.data(), magic);
  store_number(&bytes[version_offset], lime_version);
  if (header.begins_message) bytes[flags_offset] |= begin_flag;
  if (header.ends_message) bytes[flags_offset] |= end_flag;
  store_number(&bytes[length_offset], header.length);
  header.type.copy(reinterpret_cast<char*>(&bytes[type_offset]), header_size - type_offset - 1);
  return bytes;
}

Header unpack(const HeaderBytes& bytes) {
  return {reinterpret_cast<const char*>(&bytes[type_offset]),
          load_number<std::uint64_t>(&bytes[length_offset]), (bytes[flags_offset] & begin_flag) == begin_flag,
          (bytes[flags_offset] & end_flag) == end_flag};
}

#endif

}  // namespace

HeaderBytes encode_header(const Header& header) { return pack(header); }

std::optional<Header> decode_header(HeaderBytes bytes) {
  if (!is_header(bytes)) return std::nullopt;
  return unpack(bytes);
}

}  // namespace trefoil::lime
