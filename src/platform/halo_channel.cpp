#include "platform/halo_channel.h"

#include <vector>

#if TREFOIL_MPI
#include <mpi.h>
#endif

#include "platform/memory.h"
#include "platform/ranks.h"

namespace trefoil {

struct HaloChannel::Routes {
  std::array<int, face_count> neighbours;
  std::array<Buffer, face_count> inboxes;
  std::array<Buffer, face_count> outboxes;

  bool is_remote(int face) const { return neighbours[face] != ranks::rank(); }
};

HaloChannel::HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities)
    : routes_(std::make_unique<Routes>()) {
  routes_->neighbours = neighbours;
  for (int face = 0; face < face_count; ++face) {
    routes_->inboxes[face] = Buffer(capacities[face]);
    if (routes_->is_remote(face)) routes_->outboxes[face] = Buffer(capacities[face]);
  }
}

HaloChannel::~HaloChannel() = default;

std::byte* HaloChannel::outbox(int face) const {
  return (routes_->is_remote(face) ? routes_->outboxes[face] : routes_->inboxes[opposite(face)]).data();
}

const std::byte* HaloChannel::inbox(int face) const { return routes_->inboxes[face].data(); }

void HaloChannel::exchange([[maybe_unused]] const FaceSizes& bytes) {
#if TREFOIL_MPI
  std::vector<MPI_Request> requests;
  for (int face = 0; face < face_count; ++face) {
    if (bytes[face] == 0 || !routes_->is_remote(face)) continue;
    const int size = static_cast<int>(bytes[face]);
    const int neighbour = routes_->neighbours[face];
    MPI_Irecv(routes_->inboxes[face].data(), size, MPI_BYTE, neighbour, opposite(face), MPI_COMM_WORLD,
              &requests.emplace_back());
    MPI_Isend(outbox(face), size, MPI_BYTE, neighbour, face, MPI_COMM_WORLD, &requests.emplace_back());
  }
  if (!requests.empty()) MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
#endif
}

}  // namespace trefoil
