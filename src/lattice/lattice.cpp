#include "lattice/lattice.h"

#include <fmt/core.h>

#include <vector>

#include "base/errors.h"
#include "lattice/deep_halo_kernel.h"

namespace trefoil {
namespace {

constexpr std::size_t link_bytes_per_site = 576;

std::array<int, face_count> neighbour_ranks(const Partition& partition) {
  std::array<int, face_count> neighbours{};
  for (int face = 0; face < face_count; ++face)
    neighbours[face] = partition.neighbour(face / 2, face % 2 == 0 ? -1 : 1);
  return neighbours;
}

// A slab spans the halos of the directions exchanged before it, which carries the corners.
Extents slab_size(const Geometry& geometry, int mu) {
  Extents size{};
  for (int nu = 0; nu < 4; ++nu) {
    size[nu] = nu < mu ? geometry.extended(nu) : nu == mu ? geometry.halo[mu] : geometry.extent[nu];
  }
  return size;
}

Geometry checked(const Geometry& geometry) {
  if (sites_with_halos(geometry) > most_sites_of_a_rank) {
    throw InputError(fmt::format("a rank would hold {} sites, and can hold {} at most: use more ranks",
                                 sites_with_halos(geometry), most_sites_of_a_rank));
  }
  return geometry;
}

Buffer find_boundary(const Geometry& geometry, Parity parity) {
  std::vector<int> sites;
  for (int i = 0; i < geometry.half_volume(); ++i) {
    const Site s = geometry.site(parity, i);
    bool on_face = false;
    for (int mu = 0; mu < 4; ++mu) {
      on_face = on_face || (geometry.halo[mu] > 0 && (s[mu] == 0 || s[mu] == geometry.extent[mu] - 1));
    }
    if (on_face) sites.push_back(i);
  }
  return uploaded<int>(sites);
}

}  // namespace

std::int64_t sites_with_halos(const Geometry& geometry) {
  return volume({geometry.extended(0), geometry.extended(1), geometry.extended(2), geometry.extended(3)});
}

FaceSizes halo_capacities(const Geometry& geometry) {
  FaceSizes capacities{};
  for (int face = 0; face < face_count; ++face) {
    capacities[face] = padded_to_tiles(volume(slab_size(geometry, face / 2))) * link_bytes_per_site;
  }
  return capacities;
}

Lattice::Lattice(const Partition& partition, const std::array<bool, 4>& self_halo)
    : partition_(partition),
      geometry_(checked(make_geometry(partition, self_halo))),
      channel_(neighbour_ranks(partition), halo_capacities(geometry_)) {
  if (has_halos())
    boundary_ = {find_boundary(geometry_, Parity::even), find_boundary(geometry_, Parity::odd)};
}

void Lattice::exchange_deep_halos(Chunk<double>* field, int chunks) const {
  for (int mu = 0; mu < 4; ++mu) {
    if (!has_halo(mu)) continue;
    const int lower = 2 * mu;
    const int upper = lower + 1;
    const Extents size = slab_size(geometry_, mu);
    const int sites = static_cast<int>(trefoil::volume(size));
    const auto slabs = [&](int from, int distance, bool packing, const std::byte* low,
                           const std::byte* high) {
      Extents first{};
      for (int nu = 0; nu < mu; ++nu) first[nu] = -geometry_.halo[nu];
      first[mu] = from;
      const auto buffer = [](const std::byte* data) {
        return reinterpret_cast<Chunk<double>*>(const_cast<std::byte*>(data));
      };
      return CopySlabs{geometry_, field, chunks,  mu,          Box(first, size),
                       distance,  sites, packing, buffer(low), buffer(high)};
    };
    const int extent = geometry_.extent[mu];
    const auto unpack =
        slabs(-deep_halo, extent + deep_halo, false, channel_.inbox(lower), channel_.inbox(upper));
    launch(slabs(0, extent - deep_halo, true, channel_.outbox(lower), channel_.outbox(upper)), 2 * sites);
    FaceSizes bytes{};
    bytes[lower] = bytes[upper] = sizeof(Chunk<double>) * chunks * sites;
    channel_.exchange(bytes);
    launch(unpack, 2 * sites);
  }
}

}  // namespace trefoil
