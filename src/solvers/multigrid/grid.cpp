#include "solvers/multigrid/grid.h"

#include <algorithm>

#include "solvers/multigrid/grid_kernel.h"

namespace trefoil::multigrid {

Grid::Grid(const Lattice* lattice, const Partition& partition)
    : lattice_(lattice), partition_(partition), numbers_(trefoil::volume(partition.local())) {
  const Extents local = partition.local();
  const Parity origin = as_site(partition.origin()).parity();
  const auto is_even = [&](int position) { return as_site(coordinates(position, local)).parity() == origin; };
  for (int position = 0; position < volume(); ++position) even_count_ += is_even(position) ? 1 : 0;
  int even = 0;
  int odd = even_count_;
  for (int position = 0; position < volume(); ++position)
    numbers_[position] = is_even(position) ? even++ : odd++;
  for (int face = 0; face < face_count; ++face)
    face_starts_[face + 1] = face_starts_[face] + (has_halo(face / 2) ? volume() / local[face / 2] : 0);
  find_neighbours();
}

void Grid::find_neighbours() {
  const Extents local = partition_.local();
  std::vector<int> neighbours(std::size_t{face_count} * volume());
  std::vector<int> face_sites(face_starts_.back());
  auto next_ghost = face_starts_;
  for (int position = 0; position < volume(); ++position) {
    const Extents x = coordinates(position, local);
    int stride = 1;
    for (int face = 0; face < face_count; ++face) {
      const int mu = face / 2;
      const int step = face % 2 == 0 ? -1 : 1;
      const bool wraps = x[mu] + step < 0 || x[mu] + step == local[mu];
      int& neighbour = neighbours[std::size_t{face_count} * numbers_[position] + face];
      if (wraps && has_halo(mu)) {
        face_sites[next_ghost[face]] = numbers_[position];
        neighbour = volume() + next_ghost[face]++;
      } else {
        neighbour = numbers_[position + step * stride * (wraps ? 1 - local[mu] : 1)];
      }
      if (step > 0) stride *= local[mu];
    }
  }
  neighbours_ = uploaded<int>(neighbours);
  if (!face_sites.empty()) face_sites_ = uploaded<int>(face_sites);
}

// Long rows take several rounds through the channel.
VectorRows Grid::exchange(const VectorRows& own, Buffer& storage, int mu) const {
  using Unit = Chunk<ComplexFloat>;
  const int first_face = mu == all_directions ? 0 : 2 * mu;
  const int end_face = mu == all_directions ? face_count : first_face + 2;
  const int sites = face_starts_[end_face] - face_starts_[first_face];
  const std::size_t needed = sizeof(Unit) * own.chunks * sites;
  if (storage.size() < needed) storage = Buffer(needed);
  const VectorRows ghosts{storage.data<Unit>(), own.chunks, volume() + face_starts_[first_face], sites};
  if (sites == 0) return ghosts;

  HaloChannel& channel = lattice_->channel();
  const FaceSizes capacities = halo_capacities(lattice_->geometry());
  for (int round = 0;; ++round) {
    CopyFaceRows pack{own, own.chunks, face_sites_.data<int>(), volume(), true, {}};
    CopyFaceRows unpack{ghosts, own.chunks, nullptr, volume(), false, {}};
    FaceSizes bytes{};
    int items = 0;
    for (int face = first_face; face < end_face; ++face) {
      const int capacity = static_cast<int>(capacities[face] / sizeof(Unit));
      const int first = face_starts_[face] * own.chunks + round * capacity;
      const int count = std::min(face_starts_[face + 1] * own.chunks - first, capacity);
      if (count <= 0) continue;
      pack.messages[face] = {reinterpret_cast<Unit*>(channel.outbox(face)), first, count};
      unpack.messages[face] = {reinterpret_cast<Unit*>(const_cast<std::byte*>(channel.inbox(face))), first,
                               count};
      bytes[face] = sizeof(Unit) * count;
      items += count;
    }
    if (items == 0) return ghosts;
    launch(pack, items);
    channel.exchange(bytes);
    launch(unpack, items);
  }
}

}  // namespace trefoil::multigrid
