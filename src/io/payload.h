// The links of a file. In memory a site is four links (x, y, z, t) of three rows of three complex
// doubles.
#pragma once

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>

#include "lattice/partition.h"

namespace trefoil {

constexpr std::int64_t reals_per_link = 18;
constexpr std::int64_t reals_per_site = 4 * reals_per_link;

// Files are read and written in pieces of at most so many sites.
constexpr std::int64_t sites_at_a_time = 1 << 15;

using HostLink = std::array<std::complex<double>, 9>;
HostLink host_link(std::span<const double> links, std::int64_t index);

struct Storage {
  int precision = 64;  // or 32
  int rows = 3;        // or 2, which can only be read
  std::endian order = std::endian::big;

  constexpr std::int64_t site_bytes() const { return std::int64_t{4} * rows * 6 * (precision / 8); }
};

// Of the stored links; see checksum.h.
struct Checksum {
  std::uint32_t a = 0;
  std::uint32_t b = 0;

  bool operator==(const Checksum&) const = default;
};

// Where a site of a rank's block stands in the file.
constexpr std::int64_t file_position(const Partition& partition, std::int64_t local_site) {
  Extents x = coordinates(local_site, partition.local());
  const Extents origin = partition.origin();
  for (int mu = 0; mu < 4; ++mu) x[mu] += origin[mu];
  return lexicographic(x, partition.global);
}

void encode_links(std::span<const double> links, const Storage& storage, std::span<std::byte> bytes);
void decode_links(std::span<const std::byte> bytes, const Storage& storage, std::span<double> links);

// The largest element of U U^+ - 1 or of det U - 1, in magnitude; infinite if a link is not finite.
double distance_from_su3(std::span<const double> links);

// Admits fields that have been through single precision.
constexpr double su3_tolerance = 1e-5;

}  // namespace trefoil
