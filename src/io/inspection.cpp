#include "io/inspection.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <numeric>
#include <vector>

#include "io/file.h"

namespace trefoil {
namespace {

HostLink product(const HostLink& a, const HostLink& b) {
  HostLink c{};
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      for (int k = 0; k < 3; ++k) c[3 * i + j] += a[3 * i + k] * b[3 * k + j];
    }
  }
  return c;
}

// Re tr a b^+
double overlap(const HostLink& a, const HostLink& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += a[i].real() * b[i].real() + a[i].imag() * b[i].imag();
  return sum;
}

// The sum of Re tr over the plaquettes that start in a time slice.
double slice_plaquettes(const Extents& size, std::span<const double> slice, std::span<const double> next) {
  const Extents space{size[0], size[1], size[2], 1};
  const std::int64_t sites = volume(space);
  std::vector<double> sums(sites);
#pragma omp parallel for if (sites >= 4096)
  for (std::int64_t site = 0; site < sites; ++site) {
    // U_mu(x) U_nu(x + mu)
    const auto corner = [&](int mu, int nu) {
      Extents x = coordinates(site, space);
      x[mu] = (x[mu] + 1) % space[mu];
      return product(host_link(slice, 4 * site + mu),
                     host_link(mu == time_direction ? next : slice, 4 * lexicographic(x, space) + nu));
    };
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = mu + 1; nu < 4; ++nu) sums[site] += overlap(corner(mu, nu), corner(nu, mu));
    }
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

Inspection inspect_configuration(const std::filesystem::path& path) {
  Inspection result;
  result.header = read_ildg_header(path);
  const IldgHeader& header = result.header;
  const File file(path, File::Mode::read);
  const int slices = header.size[time_direction];
  const std::int64_t slice_sites = volume(header.size) / slices;
  std::vector<std::byte> bytes(slice_sites * header.storage.site_bytes());
  std::vector<double> slice(slice_sites * reals_per_site);
  std::vector<double> next(slice.size());
  const auto read_slice = [&](int t, std::span<double> links) {
    file.read(header.payload_offset + t * std::ssize(bytes), bytes);
    decode_links(bytes, header.storage, links);
  };

  read_slice(0, slice);
  for (int t = 0; t < slices; ++t) {
    result.checksum ^= scidac_checksum(bytes, header.storage, Partition{header.size}, t * slice_sites);
    result.distance_from_su3 = std::max(result.distance_from_su3, distance_from_su3(slice));
    read_slice((t + 1) % slices, next);
    result.plaquette += slice_plaquettes(header.size, slice, next);
    slice.swap(next);
  }
  result.plaquette /= 18 * static_cast<double>(volume(header.size));
  if (header.checksum) verify_checksum(path, *header.checksum, result.checksum);
  verify_su3(path, result.distance_from_su3);
  return result;
}

std::uint32_t payload_cksum(const std::filesystem::path& path, const IldgHeader& header) {
  boost::crc_optimal<32, 0x04C11DB7, 0, 0xFFFFFFFF, false, false> crc;
  const std::int64_t length = header.payload_bytes();
  File(path, File::Mode::read).stream(header.payload_offset, length, [&](std::string_view piece) {
    crc.process_bytes(piece.data(), piece.size());
  });
  for (std::int64_t rest = length; rest != 0; rest >>= 8) crc.process_byte(static_cast<unsigned char>(rest));
  return crc.checksum();
}

}  // namespace trefoil
