#include "io/payload.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "io/byte_order.h"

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

// Even an idle OpenMP region costs more than a few links do.
template <class Body>
void for_each_link(std::span<const double> links, Body body) {
  const std::int64_t count = std::ssize(links) / reals_per_link;
  if (count < threaded_links) {
    for (std::int64_t link = 0; link < count; ++link) body(link);
    return;
  }
#pragma omp parallel for
  for (std::int64_t link = 0; link < count; ++link) body(link);
}

template <class Real>
void encode_as(std::span<const double> links, std::endian order, std::span<std::byte> bytes) {
  for_each_link(links, [&](std::int64_t link) {
    for (std::int64_t i = link * reals_per_link; i < (link + 1) * reals_per_link; ++i) {
      store_number(&bytes[i * sizeof(Real)], static_cast<Real>(links[i]), order);
    }
  });
}

template <class Real>
void decode_as(std::span<const std::byte> bytes, const Storage& storage, std::span<double> links) {
  const int stored = 6 * storage.rows;
  for_each_link(links, [&](std::int64_t link) {
    double* reals = &links[link * reals_per_link];
    for (int i = 0; i < stored; ++i) {
      reals[i] = load_number<Real>(&bytes[(link * stored + i) * sizeof(Real)], storage.order);
    }
    if (storage.rows == 3) return;
    const HostLink u = host_link(links, link);
    for (int column = 0; column < 3; ++column) {
      reals[stored + 2 * column] = third_row(u, column).real();
      reals[stored + 2 * column + 1] = third_row(u, column).imag();
    }
  });
}

}  // namespace

HostLink host_link(std::span<const double> links, std::int64_t index) {
  HostLink u;
  const double* reals = &links[index * reals_per_link];
  for (std::size_t i = 0; i < u.size(); ++i) u[i] = {reals[2 * i], reals[2 * i + 1]};
  return u;
}

void encode_links(std::span<const double> links, const Storage& storage, std::span<std::byte> bytes) {
  (storage.precision == 64 ? encode_as<double> : encode_as<float>)(links, storage.order, bytes);
}

void decode_links(std::span<const std::byte> bytes, const Storage& storage, std::span<double> links) {
  (storage.precision == 64 ? decode_as<double> : decode_as<float>)(bytes, storage, links);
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

}  // namespace trefoil
