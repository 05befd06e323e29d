// A face that leads to another rank has two buffers, which swap roles after each of its exchanges.
//
// By MPI, one is the inbox and the other the outbox. By peer copies both are inboxes, the outbox is the
// neighbour's inbox, and the message is an empty one that says "written".
//
// Exchange n of a face first waits for this rank's pack n, and so for its unpack n - 1, launched before it.
// Only then does it send or receive. Hence MPI overwrites nothing that is still to be read. A peer starts
// pack n + 1 once it has our message n, and writes to the buffer that our finished unpack n - 1 read.
#include "communication/halo_channel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <exception>
#include <map>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/log.h"
#include "communication/halo_memory.h"
#include "communication/messages.h"
#include "communication/placement.h"
#include "communication/ranks.h"
#include "communication/transport.h"
#include "device/backend.h"
#include "device/gpu.h"
#include "device/memory.h"
#include "profile/tree.h"

namespace trefoil {
namespace {

struct Route {
  int neighbour = 0;
  std::size_t capacity = 0;
  Transport transport = Transport::device;
  int turn = 0;                // the buffer that is the inbox
  std::byte* mine = nullptr;   // both buffers; null unless the face leads to another rank
  std::byte* peers = nullptr;  // the neighbour's two, for its opposite face
  HaloBlock staging;           // outgoing, then incoming
  Buffer own_inbox;            // if the neighbour is this rank

  bool is_remote() const { return mine != nullptr; }
  std::byte* inbox() const { return is_remote() ? mine + turn * capacity : own_inbox.data(); }
  std::byte* outbox() const {
    return peers != nullptr ? peers + turn * capacity : mine + (1 - turn) * capacity;
  }
  std::byte* sent() const { return staging ? staging.get() : outbox(); }
  std::byte* received() const { return staging ? staging.get() + capacity : inbox(); }
};

// Where a neighbour finds the buffers of one face.
struct Invitation {
  HaloMemory::Handle handle;
  std::size_t block_bytes;
  std::size_t offset;
};

const HaloMemory& halo_memory() {
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu_halo_memory();
  }
  return cpu_halo_memory();
}

// Collective. Says how the faces of all ranks travel, unless the last channel's did alike.
void log_transports(const std::array<Route, face_count>& routes) {
  std::array<std::int64_t, 3> faces{};
  for (const Route& route : routes)
    faces.at(static_cast<std::size_t>(route.transport)) += route.is_remote() ? 1 : 0;
  ranks::sum(faces);
  static std::array<std::int64_t, 3> logged{};
  if (std::exchange(logged, faces) == faces) return;
  const std::array names{"peer copies", on_gpu() ? "CUDA-aware MPI" : "MPI", "staging on the host"};
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (faces[i] > 0) parts.push_back(fmt::format("{} faces by {}", faces[i], names[i]));
  }
  log::info("halos: {}", fmt::join(parts, ", "));
}

// On a GPU's side stream, `overlap` has already charged the wait.
void charge_exchange(double seconds) {
  if constexpr (gpu::built) {
    if (on_gpu() && gpu::on_side_stream()) return;
  }
  static const std::string name = "halo exchange";
  profile::add_call(profile::leaf(name, profile::Category::communication), seconds);
}

}  // namespace

struct HaloChannel::Routes {
  std::array<Route, face_count> faces;
  const HaloMemory& memory = halo_memory();
  HaloBlock block;                       // the buffers of all remote faces
  std::map<int, HaloBlock> peer_blocks;  // by rank
  bool invited_peers = false;
  Messages messages;

  // Gives each remote neighbour the value of its face, and returns theirs.
  template <class Plain>
  std::array<Plain, face_count> swap_with_neighbours(const std::array<Plain, face_count>& mine) {
    static_assert(sizeof(Plain) % 4 == 0);
    std::array<Plain, face_count> theirs{};
    for (int face = 0; face < face_count; ++face) {
      if (!faces[face].is_remote()) continue;
      messages.receive(&theirs[face], sizeof(Plain), faces[face].neighbour, face_count + face);
      messages.send(&mine[face], sizeof(Plain), faces[face].neighbour, face_count + opposite(face));
    }
    messages.finish();
    return theirs;
  }

  // A face goes by peer copies if the ranks on both sides can map each other's block.
  void connect_peers(const HaloMemory::Handle& handle, std::size_t block_bytes) {
    invited_peers = true;
    std::array<Invitation, face_count> mine{};
    for (int face = 0; face < face_count; ++face) {
      if (!faces[face].is_remote()) continue;
      mine[face] = {handle, block_bytes, static_cast<std::size_t>(faces[face].mine - block.get())};
    }
    const auto theirs = swap_with_neighbours(mine);

    const std::vector<Seat>& seats = job_seats();
    std::array<int, face_count> mapped{};
    for (int face = 0; face < face_count; ++face) {
      const int rank = faces[face].neighbour;
      if (!faces[face].is_remote() || seats[rank].host != seats[ranks::rank()].host) continue;
      const auto [entry, is_new] = peer_blocks.try_emplace(rank);
      if (is_new) entry->second = memory.map(theirs[face].handle, theirs[face].block_bytes);
      mapped[face] = entry->second ? 1 : 0;
      if (!entry->second && transport_plan().needs_peers) {
        throw DeviceError(
            fmt::format("--transport peer: cannot map the memory of rank {} on the same node. "
                        "Let each rank see all GPUs of its node, or use --transport auto.",
                        rank));
      }
    }
    const auto mapped_back = swap_with_neighbours(mapped);
    for (int face = 0; face < face_count; ++face) {
      if (mapped[face] == 0 || mapped_back[face] == 0) continue;
      faces[face].transport = Transport::peer;
      faces[face].peers = peer_blocks[faces[face].neighbour].get() + theirs[face].offset;
    }
  }

  void stage(std::byte* to, const std::byte* from, std::size_t bytes, profile::Category direction) const {
    memory.copy(to, from, bytes);
    if (on_gpu()) profile::add_transfer(direction, bytes, 0);
  }
};

HaloChannel::HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities)
    : routes_(std::make_unique<Routes>()) {
  constexpr std::size_t alignment = 256;
  std::vector<Route*> remote;
  std::size_t block_bytes = 0;
  for (int face = 0; face < face_count; ++face) {
    Route& route = routes_->faces[face];
    route.neighbour = neighbours[face];
    route.capacity = (capacities[face] + alignment - 1) / alignment * alignment;
    if (route.neighbour == ranks::rank() || route.capacity == 0) {
      route.own_inbox = Buffer(capacities[face]);
    } else {
      remote.push_back(&route);
      block_bytes += 2 * route.capacity;
    }
  }
  if (remote.empty()) return;

  HaloMemory::Handle handle{};
  routes_->block = routes_->memory.allocate(block_bytes, handle);
  std::byte* unused = routes_->block.get();
  for (Route* route : remote) {
    route->mine = std::exchange(unused, unused + 2 * route->capacity);
    route->transport = transport_plan().otherwise;
  }
  if (transport_plan().tries_peers) routes_->connect_peers(handle, block_bytes);
  for (Route* route : remote) {
    if (route->transport != Transport::staged) continue;
    route->staging = routes_->memory.allocate_staging(2 * route->capacity);
  }
  log_transports(routes_->faces);
}

// A block may only be freed after the peers have unmapped it. After an error they may never say so, and it is
// left to the end of the process.
HaloChannel::~HaloChannel() {
  if (!routes_->invited_peers) return;
  routes_->peer_blocks.clear();
  if (std::uncaught_exceptions() == 0 && messages_can_travel()) {
    routes_->swap_with_neighbours<int>({});
  } else {
    std::ignore = routes_->block.release();
  }
}

std::byte* HaloChannel::outbox(int face) const {
  const Route& route = routes_->faces[face];
  return route.is_remote() ? route.outbox() : routes_->faces[opposite(face)].inbox();
}

const std::byte* HaloChannel::inbox(int face) const { return routes_->faces[face].inbox(); }

void HaloChannel::exchange(const FaceSizes& bytes) {
  auto& faces = routes_->faces;
  std::vector<int> travelling;
  for (int face = 0; face < face_count; ++face) {
    if (bytes[face] > faces[face].capacity) throw std::logic_error("a halo is larger than its buffer");
    if (bytes[face] > 0 && faces[face].is_remote()) travelling.push_back(face);
  }
  if (travelling.empty()) return;

  for (const int face : travelling) {
    const Route& route = faces[face];
    if (route.staging) routes_->stage(route.sent(), route.outbox(), bytes[face], profile::Category::download);
  }
  synchronise();  // this stream alone: the interior kernel runs on in the other

  const double start = profile::now();
  for (const int face : travelling) {
    const Route& route = faces[face];
    const std::size_t size = route.transport == Transport::peer ? 0 : bytes[face];
    routes_->messages.receive(size > 0 ? route.received() : nullptr, size, route.neighbour, face);
    routes_->messages.send(size > 0 ? route.sent() : nullptr, size, route.neighbour, opposite(face));
  }
  while (const auto face = routes_->messages.next_arrival()) {
    const Route& route = faces[*face];
    if (route.staging)
      routes_->stage(route.inbox(), route.received(), bytes[*face], profile::Category::upload);
  }
  for (const int face : travelling) faces[face].turn ^= 1;
  charge_exchange(profile::now() - start);
}

}  // namespace trefoil
