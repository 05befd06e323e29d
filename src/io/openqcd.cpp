#include "io/openqcd.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/errors.h"
#include "io/byte_order.h"

namespace trefoil {
namespace {

constexpr int openqcd_plaquette_offset = 16;
constexpr int openqcd_header_bytes = openqcd_plaquette_offset + sizeof(double);
constexpr std::int64_t openqcd_link_bytes = reals_per_link * sizeof(double);
constexpr double colours = 3;

// openQCD counts the directions t, x, y, z.
constexpr int openqcd_direction(int mu) { return (mu + 1) % 4; }

constexpr bool is_odd_site(const Extents& x) { return (x[0] + x[1] + x[2] + x[3]) % 2 != 0; }

// Of the line of sites along z through x.
std::int64_t line_offset(const FieldHeader& header, const Extents& x) {
  const std::int64_t line = (std::int64_t{x[3]} * header.size[0] + x[0]) * header.size[1] + x[1];
  return header.payload_offset + line * header.size[2] * openqcd_storage.site_bytes();
}

// Within its line, of U_mu(x), or with `backward` of U_mu(x - mu), for an odd site x.
std::span<std::byte> link_in_line(std::span<std::byte> line, const Extents& x, int mu, bool backward) {
  const int link = 8 * (x[2] / 2) + 2 * openqcd_direction(mu) + (backward ? 1 : 0);
  return line.subspan(link * openqcd_link_bytes, openqcd_link_bytes);
}

Extents stepped(Extents x, int mu, int step, const Extents& size) {
  x[mu] = (x[mu] + step + size[mu]) % size[mu];
  return x;
}

Extents openqcd_extents(std::string_view start) {
  Extents size{};
  for (int mu = 0; mu < 4; ++mu) {
    const auto* bytes = reinterpret_cast<const std::byte*>(start.data());
    size[mu] = load_number<std::int32_t>(bytes + 4 * openqcd_direction(mu), std::endian::little);
  }
  return size;
}

// With open boundaries, the links from the last time slice to the first are zero.
void refuse_open_boundaries(const File& file, const FieldHeader& header) {
  const Extents odd_site{0, 0, 0, header.size[time_direction] - 1};
  const std::string link = file.read_text(line_offset(header, odd_site), openqcd_link_bytes);
  const std::string others =
      file.read_text(line_offset(header, odd_site) + openqcd_link_bytes, openqcd_link_bytes);
  const auto is_zero = [](const std::string& bytes) {
    return bytes.find_first_not_of('\0') == std::string::npos;
  };
  if (is_zero(link) && !is_zero(others)) {
    throw IoError(
        fmt::format("{} is an openQCD field with open boundaries in time, and trefoil's are periodic",
                    file.path().string()));
  }
}

}  // namespace

// There is no magic number, but little else starts with four small positive numbers.
bool starts_as_openqcd(std::string_view start) {
  return start.size() >= openqcd_plaquette_offset &&
         std::ranges::all_of(openqcd_extents(start), [](int n) { return n > 0 && n <= max_stored_extent; });
}

FieldHeader read_openqcd_header(const File& file) {
  if (file.size() < openqcd_header_bytes) damaged(file.path(), "it is truncated inside its openQCD header");
  const std::string bytes = file.read_text(0, openqcd_header_bytes);
  FieldHeader header;
  header.format = Format::openqcd;
  header.size = openqcd_extents(bytes);
  header.storage = openqcd_storage;
  header.payload_offset = openqcd_header_bytes;
  const auto* plaquette = reinterpret_cast<const std::byte*>(&bytes[openqcd_plaquette_offset]);
  header.plaquette = load_number<double>(plaquette, std::endian::little) / colours;
  verify_length(file.path(), header, file.size() - openqcd_header_bytes);
  if (std::ranges::any_of(header.size, [](int n) { return n % 2 != 0; })) {
    damaged(file.path(), fmt::format("its extents are {}, and openQCD's are even", size_text(header.size)));
  }
  refuse_open_boundaries(file, header);
  return header;
}

// A link at an even site is stored with the odd site that it points to. So a line of sites needs, for each
// direction, the stored line one step on; for z that is the line itself.
void read_openqcd_block(const File& file, const FieldHeader& header, const Partition& partition,
                        std::span<double> links) {
  const Extents local = partition.local();
  const Extents lines{local[0], local[1], 1, local[3]};
  std::array<std::vector<std::byte>, 4> ahead;
  for (std::vector<std::byte>& line : ahead) line.resize(header.size[2] * openqcd_storage.site_bytes());
  for (std::int64_t line = 0; line < volume(lines); ++line) {
    for (Extents here = coordinates(line, lines); here[2] < local[2]; ++here[2]) {
      Extents x = partition.origin();
      for (int mu = 0; mu < 4; ++mu) x[mu] = (x[mu] + here[mu]) % header.size[mu];
      for (int mu = 0; here[2] == 0 && mu < 4; ++mu) {
        file.read(line_offset(header, stepped(x, mu, 1, header.size)), ahead[mu]);
      }
      for (int mu = 0; mu < 4; ++mu) {
        decode_links(is_odd_site(x) ? link_in_line(ahead[2], x, mu, false)
                                    : link_in_line(ahead[mu], stepped(x, mu, 1, header.size), mu, true),
                     openqcd_storage,
                     links.subspan((4 * lexicographic(here, local) + mu) * reals_per_link, reals_per_link));
      }
    }
  }
}

std::string openqcd_header(const Extents& size, double plaquette) {
  std::string text(openqcd_header_bytes, '\0');
  auto* bytes = reinterpret_cast<std::byte*>(text.data());
  for (int mu = 0; mu < 4; ++mu) {
    store_number<std::int32_t>(bytes + 4 * openqcd_direction(mu), size[mu], std::endian::little);
  }
  store_number(bytes + openqcd_plaquette_offset, colours * plaquette, std::endian::little);
  return text;
}

void write_openqcd_slice(const File& file, const FieldHeader& header, int t, std::span<const double> before,
                         std::span<const double> slice) {
  const Extents& size = header.size;
  const auto link = [&](const Extents& x, int mu) {
    const std::int64_t site = lexicographic({x[0], x[1], x[2], 0}, size);
    return (x[time_direction] == t ? slice : before)
        .subspan((4 * site + mu) * reals_per_link, reals_per_link);
  };
  std::vector<std::byte> line(size[2] * openqcd_storage.site_bytes());
  for (int number = 0; number < size[0] * size[1]; ++number) {
    Extents x{number / size[1], number % size[1], 0, t};
    for (x[2] = is_odd_site(x) ? 0 : 1; x[2] < size[2]; x[2] += 2) {
      for (int mu = 0; mu < 4; ++mu) {
        encode_links(link(x, mu), openqcd_storage, link_in_line(line, x, mu, false));
        encode_links(link(stepped(x, mu, -1, size), mu), openqcd_storage, link_in_line(line, x, mu, true));
      }
    }
    file.write(line_offset(header, x), line);
  }
}

}  // namespace trefoil
