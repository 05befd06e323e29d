// The exchange of faces with the two neighbours along each direction.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace trefoil {

struct Routes;
namespace peer {
struct Parcels;
}

// Face 2 mu is the lower one along direction mu, and 2 mu + 1 the upper one.
constexpr int face_count = 8;
constexpr int opposite(int face) { return face ^ 1; }

using FaceSizes = std::array<std::size_t, face_count>;

// An exchange is: write the outboxes by a kernel, call `exchange`, read the inboxes by a kernel. What goes
// into the outbox of a face arrives in the neighbour's inbox of the opposite face.
class HaloChannel {
 public:
  // Collective, with the same capacities on all ranks. A face of capacity 0 is not used. A neighbour may be
  // this rank, and is then reached as another rank of the node would be.
  HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities);
  HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities,
              const Routes& routes);
  ~HaloChannel();  // collective
  HaloChannel(const HaloChannel&) = delete;
  HaloChannel& operator=(const HaloChannel&) = delete;

  // They never move. An inbox can be read until the next exchange.
  std::byte* outbox(int face) const;
  const std::byte* inbox(int face) const;

  // Collective. Moves the first `bytes` of each outbox, after the work launched so far on the current stream.
  // Opposite faces have the same size, on all ranks. It may be part of a `Repeated`.
  void exchange(const FaceSizes& bytes);
  // Whether that takes less time than a stencil loses by computing its interior and its boundary apart.
  bool is_quick(const FaceSizes& bytes) const;
  // Whether peer copies reach all neighbours. If so, `all` gets the faces that are used, for a peer::Relay.
  bool among_peers(peer::Parcels& all) const;

 private:
  struct Boxes;
  std::unique_ptr<Boxes> boxes_;  // null if no face is used
};

}  // namespace trefoil
