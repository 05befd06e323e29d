// CMakeLists.txt also runs these on several ranks.
#include "communication/routes.h"

#include <gtest/gtest.h>

#include "base/errors.h"
#include "communication/placement.h"
#include "communication/ranks.h"
#include "communication/route_trial.h"
#include "device/backend.h"
#include "device/memory.h"

namespace trefoil {
namespace {

enum class Fault { swaps_boxes, loses_a_sum, loses_a_face };

// A real carrier, with a fault on the last rank.
class FaultyCarrier : public Carrier {
 public:
  FaultyCarrier(std::shared_ptr<Carrier> sound, Fault fault) : sound_(std::move(sound)), fault_(fault) {}
  Transport transport() const override { return sound_->transport(); }

  void exchange(std::span<const Parcel> parcels) override {
    std::vector<Parcel> changed(parcels.begin(), parcels.end());
    if (has(Fault::swaps_boxes)) changed.back().outbox = changed.front().outbox;
    if (has(Fault::loses_a_face)) changed.pop_back();
    sound_->exchange(changed);
  }
  void sum(std::int64_t* slots, int count) override {
    const std::int64_t wrong = 1;
    sound_->sum(slots, count);
    if (has(Fault::loses_a_sum)) upload(slots + 17, &wrong, sizeof(wrong));
  }
  void gather(std::byte* all, const std::byte* mine, std::size_t bytes) override {
    sound_->gather(all, mine, bytes);
  }
  void abandon() override { sound_->abandon(); }

 private:
  bool has(Fault fault) const { return fault == fault_ && ranks::rank() == ranks::count() - 1; }

  std::shared_ptr<Carrier> sound_;
  Fault fault_;
};

constexpr double ample_seconds = 600;

Routes all_by(const std::shared_ptr<Carrier>& carrier) {
  return {carrier, carrier, node_numbers(job_seats())};
}

Routes faulty(const std::shared_ptr<Carrier>& sound, Fault fault) {
  return all_by(std::make_shared<FaultyCarrier>(sound, fault));
}

std::string failure_of(const Routes& routes, double seconds) {
  try {
    try_routes(routes, seconds);
  } catch (const DeviceError& error) {
    return error.what();
  }
  return "none";
}

TEST(RouteTrial, CatchesWrongBits) {
  const std::string last = std::to_string(ranks::count() - 1);
  EXPECT_TRUE(failure_of(faulty(peer_carrier(true), Fault::swaps_boxes), ample_seconds)
                  .starts_with("an exchange delivered wrong bits"));
  EXPECT_EQ(failure_of(faulty(mpi_carrier(Transport::staged), Fault::loses_a_sum), ample_seconds),
            "a sum delivered wrong bits to rank " + last);
}

TEST(RouteTrial, EndsAStall) {
  EXPECT_EQ(failure_of(faulty(peer_carrier(true), Fault::loses_a_face), 0.3),
            "an exchange stalled for 0.3 s");
  if (ranks::count() == 1 || on_gpu()) return;  // the rest needs MPI to take the back end's memory
  EXPECT_EQ(failure_of(faulty(mpi_carrier(Transport::device), Fault::loses_a_face), 0.3),
            "an exchange stalled for 0.3 s");
}

TEST(RouteTrial, PassesPeersInsideNodesWithMpiBetweenThem) {
  Routes routes{peer_carrier(false), mpi_carrier(Transport::staged), {}};
  for (int rank = 0; rank < ranks::count(); ++rank) routes.nodes.push_back(rank / 2);
  EXPECT_EQ(failure_of(routes, ample_seconds), "none");
  EXPECT_FALSE(routes.work_in_stream());
}

TEST(RouteChoice, GoesOnByAnotherRoute) {
  const Routes staged = all_by(mpi_carrier(Transport::staged));
  const std::vector candidates{faulty(peer_carrier(true), Fault::swaps_boxes), all_by(peer_carrier(true))};
  EXPECT_EQ(choose_routes(candidates, staged, false, ample_seconds).near, candidates[1].near);
  const std::vector stalling{faulty(peer_carrier(true), Fault::loses_a_face)};
  EXPECT_EQ(choose_routes(stalling, staged, false, 0.3).near, staged.near);
}

TEST(RouteChoice, GivesMpiGpuMemoryOnlyIfItSaysThatItCan) {
  using enum Transport;
  const auto tried = [](const Offer& offer) { return transports_to_try(TransportChoice::automatic, offer); };
  EXPECT_EQ(tried({true, false, true, true}), (std::vector{peer, device, nccl}));
  EXPECT_EQ(tried({true, false, true, false}), (std::vector{peer, nccl}));
  EXPECT_EQ(tried({true, true, true, std::nullopt}), std::vector{peer});
  EXPECT_EQ(tried({false, false, true, std::nullopt}), std::vector{device});
}

TEST(RouteChoice, TakesTheUsersWordUnlessItCannotBeTrue) {
  EXPECT_EQ(transports_to_try(TransportChoice::device, {.gpu = true}), std::vector{Transport::device});
  EXPECT_THROW(transports_to_try(TransportChoice::device, {true, false, true, false}), InputError);
  EXPECT_THROW(transports_to_try(TransportChoice::nccl, {.gpu = true}), InputError);
  EXPECT_TRUE(transports_to_try(TransportChoice::staged, {true, false, true, true}).empty());
}

}  // namespace
}  // namespace trefoil
