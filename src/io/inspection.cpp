#include "io/inspection.h"

#include <algorithm>
#include <boost/crc.hpp>
#include <numeric>
#include <vector>

#include "io/block.h"

namespace trefoil {
namespace {

// openQCD wants the plaquette to 3e-14, which a sum of millions of doubles would miss.
using Total = long double;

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
Total slice_plaquettes(const Extents& size, std::span<const double> slice, std::span<const double> next) {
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
  return std::accumulate(sums.begin(), sums.end(), Total{0});
}

// The sum of Re tr over the links of a time slice.
Total slice_traces(std::span<const double> slice) {
  Total sum = 0;
  for (std::size_t i = 0; i < slice.size(); i += reals_per_link)
    sum += slice[i] + slice[i + 8] + slice[i + 16];
  return sum;
}

}  // namespace

Inspection inspect_configuration(const std::filesystem::path& path, const std::optional<Extents>& size,
                                 const SliceVisitor& visit) {
  Inspection result;
  result.header = read_header(path, size);
  FieldHeader& header = result.header;
  const File file(path, File::Mode::read);
  const int slices = header.size[time_direction];
  std::vector<double> before(volume(header.size) / slices * reals_per_site);
  std::vector<double> slice(before.size());
  const auto read_slice = [&](int t, std::span<double> links) {
    return read_block(file, header, {header.size, {1, 1, 1, slices}, t}, links);
  };

  Total plaquettes = 0;
  Total traces = 0;
  read_slice(0, before);
  for (int step = 1; step <= slices; ++step) {
    const int t = step % slices;
    result.checksum = joined(header.format, result.checksum, read_slice(t, slice));
    result.distance_from_su3 = std::max(result.distance_from_su3, distance_from_su3(slice));
    plaquettes += slice_plaquettes(header.size, before, slice);
    traces += slice_traces(slice);
    if (visit) visit(t, before, slice);
    before.swap(slice);
  }
  result.plaquette = static_cast<double>(plaquettes / 18 / volume(header.size));
  result.link_trace = static_cast<double>(traces / 12 / volume(header.size));
  verify_checksum(path, header, result.checksum);
  verify_su3(path, result.distance_from_su3);
  if (const auto warning = verify_plaquette(path, header, result.plaquette))
    header.warnings.push_back(*warning);
  return result;
}

std::uint32_t payload_cksum(const std::filesystem::path& path, const FieldHeader& header) {
  boost::crc_optimal<32, 0x04C11DB7, 0, 0xFFFFFFFF, false, false> crc;
  const std::int64_t length = header.payload_bytes();
  File(path, File::Mode::read).stream(header.payload_offset, length, [&](std::string_view piece) {
    crc.process_bytes(piece.data(), piece.size());
  });
  for (std::int64_t rest = length; rest != 0; rest >>= 8) crc.process_byte(static_cast<unsigned char>(rest));
  return crc.checksum();
}

}  // namespace trefoil
