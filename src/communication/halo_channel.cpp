#include "communication/halo_channel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/log.h"
#include "communication/halo_memory.h"
#include "communication/peer_protocol.h"
#include "communication/ranks.h"
#include "communication/routes.h"
#include "profile/profile.h"

namespace trefoil {
namespace {

// Collective. Says how the faces of all ranks travel, unless the last channel's did alike.
void log_transports(const std::array<int, face_count>& neighbours, const FaceSizes& capacities) {
  std::array<std::int64_t, 4> faces{};
  for (int face = 0; face < face_count; ++face) {
    const Transport transport = job_routes().to(neighbours[face]).transport();
    faces.at(static_cast<std::size_t>(transport)) += capacities[face] > 0 ? 1 : 0;
  }
  ranks::sum(faces);
  static std::array<std::int64_t, 4> logged{};
  if (std::exchange(logged, faces) == faces) return;
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    if (faces[i] > 0)
      parts.push_back(fmt::format("{} faces by {}", faces[i], name(static_cast<Transport>(i))));
  }
  log::info("halos: {}", fmt::join(parts, ", "));
}

}  // namespace

// One block, laid out alike on all ranks: for each face its flags, its inbox and its outbox.
struct HaloChannel::Boxes {
  static constexpr std::size_t flag_bytes = aligned_box(sizeof(Handshake) * peer::Exchange::most_strands);

  Boxes(const std::array<int, face_count>& neighbours, const FaceSizes& capacities, Routes taken)
      : routes(std::move(taken)) {
    std::array<std::size_t, face_count + 1> starts{};
    for (int face = 0; face < face_count; ++face)
      starts[face + 1] = starts[face] + flag_bytes + 2 * aligned_box(capacities[face]);
    block = std::make_unique<SharedBlock>(starts.back(), routes.near->transport() == Transport::peer);
    bytes = starts.back();
    for (int face = 0; face < face_count; ++face) {
      std::byte* mine = block->of(ranks::rank()) + starts[face];
      Parcel& parcel = parcels[face];
      parcel.rank = neighbours[face];
      parcel.face = face;
      parcel.bytes = capacities[face];
      parcel.my_flags = reinterpret_cast<Handshake*>(mine);
      parcel.inbox = mine + flag_bytes;
      parcel.outbox = parcel.inbox + aligned_box(capacities[face]);
      if (std::byte* theirs = block->of(parcel.rank)) {
        parcel.their_flags = reinterpret_cast<Handshake*>(theirs + starts[opposite(face)]);
        parcel.their_inbox = theirs + starts[opposite(face)] + flag_bytes;
      }
    }
  }

  Routes routes;
  std::size_t bytes = 0;
  std::unique_ptr<SharedBlock> block;
  std::array<Parcel, face_count> parcels{};  // each as large as it can be
};

HaloChannel::HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities) {
  if (capacities == FaceSizes{}) return;
  boxes_ = std::make_unique<Boxes>(neighbours, capacities, job_routes());
  profile::note_halo_bytes(static_cast<std::int64_t>(boxes_->bytes));
  log_transports(neighbours, capacities);
}

HaloChannel::HaloChannel(const std::array<int, face_count>& neighbours, const FaceSizes& capacities,
                         const Routes& routes)
    : boxes_(std::make_unique<Boxes>(neighbours, capacities, routes)) {}

HaloChannel::~HaloChannel() = default;

std::byte* HaloChannel::outbox(int face) const {
  return boxes_ ? const_cast<std::byte*>(boxes_->parcels[face].outbox) : nullptr;
}

const std::byte* HaloChannel::inbox(int face) const { return boxes_ ? boxes_->parcels[face].inbox : nullptr; }

bool HaloChannel::is_quick(const FaceSizes& bytes) const {
  constexpr double seconds_lost_by_splitting = 15e-6;
  if (!boxes_ || !boxes_->routes.work_in_stream()) return false;
  const auto& times = boxes_->routes.times;
  const double all_bytes = std::accumulate(bytes.begin(), bytes.end(), 0.0);
  return times && times->small_exchange + all_bytes / times->bandwidth < seconds_lost_by_splitting;
}

bool HaloChannel::among_peers(peer::Parcels& all) const {
  all = {{}, 0, boxes_ ? boxes_->routes.near->abandoned_flag() : nullptr};
  if (all.abandoned == nullptr) return false;
  for (const Parcel& parcel : boxes_->parcels) {
    if (parcel.bytes == 0) continue;
    if (&boxes_->routes.to(parcel.rank) != boxes_->routes.near.get()) return false;
    all.parcels.at(all.count++) = parcel;
  }
  return true;
}

void HaloChannel::exchange(const FaceSizes& bytes) {
  std::array<Parcel, face_count> near{};
  std::array<Parcel, face_count> far{};
  std::size_t near_count = 0;
  std::size_t far_count = 0;
  for (int face = 0; face < face_count; ++face) {
    if (bytes[face] == 0) continue;
    if (!boxes_ || bytes[face] > boxes_->parcels[face].bytes)
      throw std::logic_error("a halo is larger than its buffer");
    const Parcel& whole = boxes_->parcels[face];
    const bool is_near = &boxes_->routes.to(whole.rank) == boxes_->routes.near.get();
    Parcel& parcel = is_near ? near[near_count++] : far[far_count++];
    parcel = whole;
    parcel.bytes = bytes[face];
  }
  if (near_count > 0) boxes_->routes.near->exchange(std::span(near).first(near_count));
  if (far_count > 0) boxes_->routes.far->exchange(std::span(far).first(far_count));
}

}  // namespace trefoil
