#include "io/block.h"

#include <algorithm>
#include <vector>

#include "io/openqcd.h"

namespace trefoil {

Checksum read_block(const File& file, const FieldHeader& header, const Partition& partition,
                    std::span<double> links) {
  Checksum checksum;
  if (header.format == Format::openqcd) {
    read_openqcd_block(file, header, partition, links);
    return checksum;
  }
  const Extents local = partition.local();
  const bool is_one_stretch =
      partition.global == header.size && volume(partition.grid) == partition.grid[time_direction];
  std::vector<std::byte> bytes;
  for (std::int64_t site = 0; site < volume(local);) {
    Extents x = coordinates(file_position(partition, site), partition.global);
    for (int mu = 0; mu < 4; ++mu) x[mu] %= header.size[mu];
    // Otherwise, up to the end of the row in x, of the block or of the stored field.
    const std::int64_t sites =
        is_one_stretch ? std::min(volume(local) - site, sites_at_a_time)
                       : std::min<std::int64_t>(local[0] - site % local[0], header.size[0] - x[0]);
    const std::int64_t place = lexicographic(x, header.size);
    bytes.resize(sites * header.storage.site_bytes());
    file.read(header.payload_offset + place * header.storage.site_bytes(), bytes);
    checksum = joined(header.format, checksum,
                      checksum_of(header.format, bytes, header.storage, {header.size}, place));
    decode_links(bytes, header.storage, links.subspan(site * reals_per_site, sites * reals_per_site));
    site += sites;
  }
  return checksum;
}

}  // namespace trefoil
