#include "io/checksum.h"

#include <fmt/core.h>
#include <zlib.h>

#include <bit>

#include "io/byte_order.h"

namespace trefoil {
namespace {

constexpr std::int64_t word_bytes = 4;
constexpr std::int64_t threaded_sites = 1 << 13;

Checksum rotated(std::uint32_t word, std::int64_t place) {
  return {std::rotl(word, static_cast<int>(place % 29)), std::rotl(word, static_cast<int>(place % 31))};
}

Checksum site_checksum(Format format, std::span<const std::byte> site, std::endian order,
                       std::int64_t place) {
  if (format == Format::ildg) {
    return rotated(crc32_z(0, reinterpret_cast<const Bytef*>(site.data()), site.size()), place);
  }
  Checksum checksum;
  const std::int64_t words = std::ssize(site) / word_bytes;
  for (std::int64_t i = 0; i < words; ++i) {
    const auto word = load_number<std::uint32_t>(site.data() + i * word_bytes, order);
    checksum =
        joined(format, checksum, format == Format::milc ? rotated(word, place * words + i) : Checksum{word});
  }
  return checksum;
}

}  // namespace

Checksum checksum_of(Format format, std::span<const std::byte> bytes, const Storage& storage,
                     const Partition& partition, std::int64_t first_site) {
  Checksum total;
  if (format == Format::openqcd) return total;
  const std::int64_t site_bytes = storage.site_bytes();
  const std::int64_t count = std::ssize(bytes) / site_bytes;
#pragma omp parallel if (count >= threaded_sites)
  {
    Checksum mine;
#pragma omp for nowait
    for (std::int64_t i = 0; i < count; ++i) {
      mine = joined(format, mine,
                    site_checksum(format, bytes.subspan(i * site_bytes, site_bytes), storage.order,
                                  file_position(partition, first_site + i)));
    }
#pragma omp critical
    total = joined(format, total, mine);
  }
  return total;
}

std::string checksum_text(Format format, const Checksum& checksum) {
  return format == Format::nersc ? fmt::format("{:08x}", checksum.a)
                                 : fmt::format("{:08x} {:08x}", checksum.a, checksum.b);
}

}  // namespace trefoil
