// The host waits for the launched work, and then calls MPI.
#include <algorithm>
#include <array>

#include "communication/carrier.h"
#include "communication/halo_channel.h"
#include "communication/halo_memory.h"
#include "communication/messages.h"
#include "communication/ranks.h"
#include "communication/sums.h"

namespace trefoil {
namespace {

// Each carrier has its own tags, so that the late messages of an abandoned one reach nobody.
int unused_tags() {
  static int carriers = 0;
  return carriers++ % 1024 * face_count;
}

class MpiCarrier : public Carrier {
 public:
  explicit MpiCarrier(Transport transport) : stages_(transport == Transport::staged) {}
  Transport transport() const override { return stages_ ? Transport::staged : Transport::device; }

  void exchange(std::span<const Parcel> parcels) override {
    const auto handed = hand_over(parcels);
    for (const Parcel& parcel : parcels) {
      if (stages_) stage(handed[parcel.face].sent, parcel.outbox, parcel.bytes, profile::Category::download);
    }
    synchronise();  // this stream alone: the interior kernel runs on in the other

    const double start = profile::now();
    const auto arrived = [&](int face) {
      const Parcel& parcel = *std::ranges::find(parcels, face, &Parcel::face);
      if (stages_) stage(parcel.inbox, handed[face].received, parcel.bytes, profile::Category::upload);
    };
    for (const Parcel& parcel : parcels) {
      const int face = parcel.face;
      if (parcel.rank == ranks::rank()) {  // a lone process has not started MPI
        halo_memory().copy(handed[face].received, handed[opposite(face)].sent, parcel.bytes);
        arrived(face);
        continue;
      }
      messages_.receive(handed[face].received, parcel.bytes, parcel.rank, first_tag_ + face);
      messages_.send(handed[face].sent, parcel.bytes, parcel.rank, first_tag_ + opposite(face));
    }
    while (const auto tag = messages_.next_arrival()) arrived(*tag - first_tag_);
    if constexpr (gpu::built) {
      if (on_gpu() && gpu::on_side_stream()) return;  // `overlap` has charged the wait
    }
    profile::add_call(exchange_leaf(), profile::now() - start);
  }

  void sum(std::int64_t* slots, int count) override {
    const auto words = summed_on_host(slots, count);
    std::vector<std::int64_t> spread(std::size_t{exact::words_per_slot} * count);
    for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
      std::copy_n(&words[i * exact::words_per_sum], exact::words_per_sum, &spread[i * exact::words_per_slot]);
    }
    upload(slots, spread.data(), spread.size() * sizeof(std::int64_t));
  }

  void gather(std::byte* all, const std::byte* mine, std::size_t bytes) override {
    const auto part = downloaded(mine, bytes);
    const double start = profile::now();
    const auto gathered = ranks::all_gather_bytes(part);
    profile::add_call(gather_leaf(), profile::now() - start);
    upload(all, gathered.data(), gathered.size());
  }

  void abandon() override {
    if (!stages_) messages_.abandon();
  }

 private:
  // The memory that MPI sees.
  struct Handed {
    std::byte* sent;
    std::byte* received;
  };

  std::array<Handed, face_count> hand_over(std::span<const Parcel> parcels) {
    std::size_t needed = 0;
    for (const Parcel& parcel : parcels) needed += stages_ ? 2 * aligned_box(parcel.bytes) : 0;
    if (needed > staging_bytes_) {
      synchronise();
      staging_ = halo_memory().allocate_staging(needed);
      staging_bytes_ = needed;
    }
    std::array<Handed, face_count> handed{};
    std::byte* unused = staging_.get();
    for (const Parcel& parcel : parcels) {
      handed[parcel.face] = {const_cast<std::byte*>(parcel.outbox), parcel.inbox};
      if (!stages_) continue;
      handed[parcel.face] = {unused, unused + aligned_box(parcel.bytes)};
      unused += 2 * aligned_box(parcel.bytes);
    }
    return handed;
  }

  static void stage(std::byte* to, const std::byte* from, std::size_t bytes, profile::Category direction) {
    halo_memory().copy(to, from, bytes);
    if (on_gpu()) profile::add_transfer(direction, bytes, 0);
  }

  bool stages_;
  int first_tag_ = unused_tags();
  Messages messages_;
  HaloBlock staging_;
  std::size_t staging_bytes_ = 0;
};

}  // namespace

std::shared_ptr<Carrier> mpi_carrier(Transport device_or_staged) {
  return std::make_shared<MpiCarrier>(device_or_staged);
}

}  // namespace trefoil
