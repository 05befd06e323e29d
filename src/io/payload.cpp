#include "io/payload.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/big_endian.h"
#include "io/lime.h"

namespace trefoil {
namespace {

// Fewer links than this are not worth waking threads for.
constexpr std::int64_t threaded_links = 1 << 15;

// The conjugate of the cross product of the first two rows.
std::complex<double> third_row(const HostLink& u, int column) {
  const int j = (column + 1) % 3;
  const int k = (column + 2) % 3;
  return std::conj(u[j] * u[3 + k] - u[k] * u[3 + j]);
}

double squared_distance_from_su3(const HostLink& u) {
  double largest = 0;
  double total = 0;
  const auto note = [&](std::complex<double> z) {
    const double square = z.real() * z.real() + z.imag() * z.imag();
    largest = std::max(largest, square);
    total += square;
  };
  std::complex<double> determinant = 0;
  for (int i = 0; i < 3; ++i) {
    determinant += u[6 + i] * std::conj(third_row(u, i));
    for (int j = i; j < 3; ++j) {
      std::complex<double> product = i == j ? -1 : 0;
      for (int k = 0; k < 3; ++k) product += u[3 * i + k] * std::conj(u[3 * j + k]);
      note(product);
    }
  }
  note(determinant - 1.0);
  return std::isfinite(total) ? largest : std::numeric_limits<double>::infinity();
}

template <class Real>
void encode_as(std::span<const double> links, std::span<std::byte> bytes) {
  const std::int64_t count = std::ssize(links);
#pragma omp parallel for if (count >= threaded_links * reals_per_link)
  for (std::int64_t i = 0; i < count; ++i) {
    store_big_endian(&bytes[i * sizeof(Real)], static_cast<Real>(links[i]));
  }
}

template <class Real>
void decode_as(std::span<const std::byte> bytes, int rows, std::span<double> links) {
  const std::int64_t count = std::ssize(links) / reals_per_link;
  const int stored = 6 * rows;
#pragma omp parallel for if (count >= threaded_links)
  for (std::int64_t link = 0; link < count; ++link) {
    double* reals = &links[link * reals_per_link];
    for (int i = 0; i < stored; ++i)
      reals[i] = load_big_endian<Real>(&bytes[(link * stored + i) * sizeof(Real)]);
    if (rows == 3) continue;
    const HostLink u = host_link(links, link);
    for (int column = 0; column < 3; ++column) {
      reals[stored + 2 * column] = third_row(u, column).real();
      reals[stored + 2 * column + 1] = third_row(u, column).imag();
    }
  }
}

}  // namespace

HostLink host_link(std::span<const double> links, std::int64_t index) {
  HostLink u;
  const double* reals = &links[index * reals_per_link];
  for (std::size_t i = 0; i < u.size(); ++i) u[i] = {reals[2 * i], reals[2 * i + 1]};
  return u;
}

Checksum scidac_checksum(std::span<const std::byte> bytes, const Storage& storage, const Partition& partition,
                         std::int64_t first_site) {
  const std::int64_t site_bytes = storage.site_bytes();
  const std::int64_t count = std::ssize(bytes) / site_bytes;
  std::uint32_t a = 0;
  std::uint32_t b = 0;
#pragma omp parallel for reduction(^ : a, b) if (4 * count >= threaded_links)
  for (std::int64_t i = 0; i < count; ++i) {
    const auto* site = reinterpret_cast<const Bytef*>(&bytes[i * site_bytes]);
    const auto crc = static_cast<std::uint32_t>(crc32_z(0, site, site_bytes));
    const std::int64_t position = file_position(partition, first_site + i);
    a ^= std::rotl(crc, static_cast<int>(position % 29));
    b ^= std::rotl(crc, static_cast<int>(position % 31));
  }
  return {a, b};
}

void encode_links(std::span<const double> links, int precision, std::span<std::byte> bytes) {
  (precision == 64 ? encode_as<double> : encode_as<float>)(links, bytes);
}

void decode_links(std::span<const std::byte> bytes, const Storage& storage, std::span<double> links) {
  (storage.precision == 64 ? decode_as<double> : decode_as<float>)(bytes, storage.rows, links);
}

double distance_from_su3(std::span<const double> links) {
  const std::int64_t count = std::ssize(links) / reals_per_link;
  double largest = 0;
#pragma omp parallel for reduction(max : largest) if (count >= threaded_links)
  for (std::int64_t i = 0; i < count; ++i) {
    largest = std::max(largest, squared_distance_from_su3(host_link(links, i)));
  }
  return std::sqrt(largest);
}

void verify_checksum(const std::filesystem::path& path, const Checksum& stated, const Checksum& found) {
  if (stated == found) return;
  lime::damaged(path, fmt::format("the checksum of its links is {:08x} {:08x}, and should be {:08x} {:08x}",
                                  found.a, found.b, stated.a, stated.b));
}

void verify_su3(const std::filesystem::path& path, double distance) {
  if (std::isinf(distance)) lime::damaged(path, "a link holds a NaN or an infinity");
  if (distance > su3_tolerance) {
    lime::damaged(
        path,
        fmt::format("a link is not unitary with determinant 1: it is off by {:.1e}, and {:.0e} is allowed",
                    distance, su3_tolerance));
  }
}

}  // namespace trefoil
