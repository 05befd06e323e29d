// One rank's part of the lattice, with the means to exchange halos. It must outlive its fields.
#pragma once

#include <array>

#include "communication/halo_channel.h"
#include "device/memory.h"
#include "lattice/geometry.h"

namespace trefoil {

class Lattice {
 public:
  // Collective, after the back end has started.
  explicit Lattice(const Partition& partition, const std::array<bool, 4>& self_halo = {});

  const Partition& partition() const { return partition_; }
  const Geometry& geometry() const { return geometry_; }
  int volume() const { return geometry_.volume(); }
  int half_volume() const { return geometry_.half_volume(); }
  std::int64_t global_volume() const { return trefoil::volume(partition_.global); }

  bool has_halo(int mu) const { return geometry_.halo[mu] > 0; }
  bool has_halos() const { return geometry_.extended_volume() > volume(); }
  HaloChannel& channel() const { return channel_; }

  // The sites of one parity that have a neighbour in a halo, by their half index.
  const int* boundary_sites(Parity parity) const { return boundary_[static_cast<int>(parity)].data<int>(); }
  int boundary_count() const { return static_cast<int>(boundary_[0].size() / sizeof(int)); }

  // Fills the deep halos of a field in tiles over the extended block, of at most four colour matrices a site.
  void exchange_deep_halos(Chunk<double>* field, int chunks) const;

 private:
  Partition partition_;
  Geometry geometry_;
  mutable HaloChannel channel_;
  std::array<Buffer, 2> boundary_;
};

// As Geometry::extended_volume, but also for a block that is too large to run.
std::int64_t sites_with_halos(const Geometry& geometry);

// Bytes of each halo buffer: the deep halo of the links, which no other message exceeds.
FaceSizes halo_capacities(const Geometry& geometry);

}  // namespace trefoil
