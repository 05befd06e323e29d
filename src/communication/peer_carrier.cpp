#include <algorithm>
#include <memory>

#include "communication/halo_memory.h"
#include "communication/peer_launch.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

class PeerCarrier : public Carrier {
 public:
  explicit PeerCarrier(bool spans_job) {
    *abandoned() = 0;
    if (spans_job) pigeonholes_ = std::make_unique<SharedBlock>(sizeof(Pigeonhole) * ranks::count(), true);
  }
  Transport transport() const override { return Transport::peer; }

  void exchange(std::span<const Parcel> parcels) override {
    peer::Parcels all{{}, static_cast<int>(parcels.size()), abandoned()};
    std::ranges::copy(parcels, all.parcels.begin());
    peer::run(peer::Exchange{all}, exchange_leaf());
  }

  void sum(std::int64_t* slots, int count) override {
    peer::run(peer::Sum{to_all_ranks(), slots, count}, sum_leaf());
  }

  void gather(std::byte* all, const std::byte* mine, std::size_t bytes) override {
    for (std::size_t done = 0; done < bytes; done += pigeonhole_bytes) {
      peer::Parcels piece = to_all_ranks();
      for (int rank = 0; rank < piece.count; ++rank) {
        piece.parcels[rank].bytes = std::min(bytes - done, pigeonhole_bytes);
        piece.parcels[rank].outbox = mine + done;
        piece.parcels[rank].kept = all + rank * bytes + done;
      }
      peer::run(peer::Exchange{piece}, gather_leaf());
    }
  }

  const std::uint32_t* abandoned_flag() const override { return abandoned(); }
  void abandon() override { peer::set_flag(*abandoned(), 1); }

 private:
  static constexpr std::size_t pigeonhole_bytes = std::size_t{1} << 19;
  static_assert(pigeonhole_bytes >= most_sum_bytes);

  // Each rank has one for what each rank sends it in a sum or a gather.
  struct Pigeonhole {
    std::array<Handshake, most_sums> flags;
    std::array<std::byte, pigeonhole_bytes> inbox;
  };

  std::uint32_t* abandoned() const { return reinterpret_cast<std::uint32_t*>(abandoned_.get()); }

  peer::Parcels to_all_ranks() const {
    const auto hole = [&](int owner, int sender) {
      return reinterpret_cast<Pigeonhole*>(pigeonholes_->of(owner)) + sender;
    };
    peer::Parcels all{{}, ranks::count(), abandoned()};
    for (int rank = 0; rank < all.count; ++rank) {
      Pigeonhole* mine = hole(ranks::rank(), rank);
      Pigeonhole* theirs = hole(rank, ranks::rank());
      all.parcels.at(rank) = {rank,
                              0,
                              0,
                              nullptr,
                              mine->inbox.data(),
                              theirs->inbox.data(),
                              mine->flags.data(),
                              theirs->flags.data()};
    }
    return all;
  }

  HaloBlock abandoned_ = halo_memory().allocate_staging(sizeof(std::uint32_t));
  std::unique_ptr<SharedBlock> pigeonholes_;
};

}  // namespace

std::shared_ptr<Carrier> peer_carrier(bool spans_job) { return std::make_shared<PeerCarrier>(spans_job); }

}  // namespace trefoil
