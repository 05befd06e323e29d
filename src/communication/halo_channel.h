// The exchange of faces with the two neighbours along each direction.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

namespace trefoil {

// Face 2 mu is the lower one along direction mu, and 2 mu + 1 the upper one.
constexpr int face_count = 8;
constexpr int opposite(int face) { return face ^ 1; }

using FaceSizes = std::array<std::size_t, face_count>;

// An exchange is: write the outboxes by a kernel, call `exchange`, read the inboxes by a kernel. What goes
// into the outbox of a face arrives in the neighbour's inbox of the opposite face. The buffers change with
// every exchange, so ask for both anew before each.
class HaloChannel {
 public:
  // Collective. A neighbour may be this rank; a face of capacity 0 is not used.
  HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities);
  ~HaloChannel();  // collective
  HaloChannel(const HaloChannel&) = delete;
  HaloChannel& operator=(const HaloChannel&) = delete;

  // Those of the coming exchange. An inbox can be read until the next outbox is written.
  std::byte* outbox(int face) const;
  const std::byte* inbox(int face) const;

  // Collective. Moves the first `bytes` of each outbox, after the work launched so far on the current stream.
  // Opposite faces have the same size, on all ranks.
  // If every neighbour is this rank it launches and waits for nothing, so it may be recorded in a graph.
  void exchange(const FaceSizes& bytes);

 private:
  struct Routes;
  std::unique_ptr<Routes> routes_;
};

}  // namespace trefoil
