// The checksums that the formats keep of their links.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "io/payload.h"

namespace trefoil {

enum class Format { ildg, nersc, openqcd, milc };

// Of stored sites of a rank's block, from `first_site` on.
//   ILDG   the XOR of each site's CRC-32, rotated left by the site's place in the file modulo 29, and 31
//   MILC   the same of each 32-bit word, by the word's place
//   NERSC  the sum of the 32-bit words
Checksum checksum_of(Format format, std::span<const std::byte> bytes, const Storage& storage,
                     const Partition& partition, std::int64_t first_site);

// Of two disjoint sets of sites together.
constexpr Checksum joined(Format format, const Checksum& x, const Checksum& y) {
  return {format == Format::nersc ? x.a + y.a : x.a ^ y.a, x.b ^ y.b};
}

std::string checksum_text(Format format, const Checksum& checksum);

}  // namespace trefoil
