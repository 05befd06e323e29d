// The ways in which data reaches another rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "device/exact_sum.h"

namespace trefoil {

enum class Transport {
  peer,    // a kernel writes into the other rank's memory
  device,  // MPI is handed the back end's memory
  staged,  // MPI is handed copies in pinned host memory
  nccl,
};
const char* name(Transport transport);

struct Handshake;  // peer_protocol.h

// What this rank swaps with one other in an exchange. Both sides give the same number of bytes.
struct Parcel {
  int rank;
  int face;  // the other side has the opposite one
  std::size_t bytes;
  const std::byte* outbox;
  std::byte* inbox;
  // For peers only.
  std::byte* their_inbox;
  Handshake* my_flags;
  Handshake* their_flags;
  std::byte* kept = nullptr;  // if given, the inbox is then copied here
};

// The operations are collective, and come after the work launched so far on the current stream.
class Carrier {
 public:
  static constexpr int most_sums = 256;
  static constexpr std::size_t most_sum_bytes = sizeof(std::int64_t) * exact::words_per_sum * most_sums;

  virtual ~Carrier() = default;
  virtual Transport transport() const = 0;

  // The parcels are in the order of their faces.
  virtual void exchange(std::span<const Parcel> parcels) = 0;
  // As Sums::combine_ranks.
  virtual void sum(std::int64_t* slots, int count) = 0;
  // As all_gather_on_device.
  virtual void gather(std::byte* all, const std::byte* mine, std::size_t bytes) = 0;

  // From any thread: ends its waits, now and for ever, whatever has arrived. Staging ignores this.
  virtual void abandon() = 0;
  // What that sets, if other kernels may follow the carrier's protocol (peer_protocol.h).
  virtual const std::uint32_t* abandoned_flag() const { return nullptr; }

  // Whether the host only launches the operations, so that they can be part of a graph.
  bool works_in_stream() const { return transport() == Transport::peer || transport() == Transport::nccl; }
};

// All are collective. They throw a DeviceError on all ranks if any cannot have the carrier.
std::shared_ptr<Carrier> mpi_carrier(Transport device_or_staged);
std::shared_ptr<Carrier> nccl_carrier(double seconds_to_connect);  // only in a build with NCCL
// It has sums and gathers only if `spans_job`, which needs one node of `most_peers` ranks at most.
std::shared_ptr<Carrier> peer_carrier(bool spans_job);
constexpr int most_peers = 8;

constexpr bool built_with_nccl = TREFOIL_NCCL != 0;

// The profile's leaves for the three operations, under the current scope.
int exchange_leaf();
int sum_leaf();
int gather_leaf();

}  // namespace trefoil
