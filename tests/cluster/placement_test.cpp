#include "communication/placement.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <random>
#include <set>

#include "base/errors.h"
#include "communication/ranks.h"
#include "device/backend.h"

namespace trefoil {
namespace {

Seat seat(const std::string& host, const std::vector<std::uint8_t>& gpus) {
  Seat made{host, {}};
  for (const std::uint8_t gpu : gpus) made.visible.push_back({gpu, 0xab});
  return made;
}

using Ordinals = std::vector<int>;

TEST(Placement, AllVisibleGivesTheNthRankTheNthGpu) {
  std::vector<Seat> seats(4, seat("a", {0, 1, 2, 3}));
  seats.resize(8, seat("b", {4, 5, 6, 7}));
  EXPECT_EQ(assign_devices(seats, false), (Ordinals{0, 1, 2, 3, 0, 1, 2, 3}));
  EXPECT_EQ(ranks_per_node(seats), 4);
}

TEST(Placement, OneEachGivesOrdinalZero) {
  const std::vector seats{seat("a", {2}), seat("a", {0}), seat("a", {3}), seat("a", {1})};
  EXPECT_EQ(assign_devices(seats, false), (Ordinals{0, 0, 0, 0}));
}

TEST(Placement, RanksDealtRoundRobinOverNodes) {
  const Seat a = seat("a", {0, 1}), b = seat("b", {2, 3});
  const std::vector seats{a, b, a, b};
  EXPECT_EQ(assign_devices(seats, false), (Ordinals{0, 0, 1, 1}));
  EXPECT_EQ(ranks_per_node(seats), 1);
}

TEST(Placement, ARankWithAChoiceYieldsToOneWithout) {
  const std::vector seats{seat("a", {0, 1}), seat("a", {0})};
  EXPECT_EQ(assign_devices(seats, false), (Ordinals{1, 0}));
}

TEST(Placement, TooFewAreRefusedByName) {
  std::vector<Seat> seats{seat("fine", {9})};
  seats.resize(5, seat("crowded", {0, 1}));
  try {
    assign_devices(seats, false);
    FAIL() << "four ranks were put on two GPUs";
  } catch (const InputError& error) {
    const std::string message = error.what();
    EXPECT_TRUE(message.starts_with("crowded has 4 ranks, but a GPU for only 2")) << message;
    EXPECT_NE(message.find("--share-gpu"), std::string::npos);
  }
  EXPECT_EQ(assign_devices(seats, true), (Ordinals{0, 0, 1, 0, 1}));
}

TEST(Placement, TheSameSingleGpuForAllIsRefused) {
  EXPECT_THROW(assign_devices(std::vector(2, seat("a", {7})), false), InputError);
}

TEST(Placement, NoGpuIsAnErrorEvenWhenSharing) {
  EXPECT_THROW(assign_devices(std::vector{seat("a", {0}), seat("a", {})}, true), DeviceError);
}

TEST(Placement, FindsAGpuEachWheneverThereIsOne) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Seat> seats;
    for (std::uint8_t own = 0; own < 6; ++own) {
      std::vector<std::uint8_t> gpus{own};
      for (std::uint8_t other = 0; other < 6; ++other) {
        if (other != own && random() % 3 == 0) gpus.push_back(other);
      }
      std::shuffle(gpus.begin(), gpus.end(), random);
      seats.push_back(seat("a", gpus));
    }
    const Ordinals ordinals = assign_devices(seats, false);
    std::set<DeviceId> taken;
    for (std::size_t rank = 0; rank < seats.size(); ++rank)
      taken.insert(seats[rank].visible.at(ordinals[rank]));
    ASSERT_EQ(taken.size(), seats.size());
  }
}

TEST(Placement, TheMapNamesRankHostAndDevice) {
  const std::vector seats{seat("a", {1, 2}), seat("b", {3}), seat("a", {1, 2})};
  const std::vector<std::string> expected{
      "a: rank 0 on device 0 (GPU-01ab0000), rank 2 on device 1 (GPU-02ab0000)",
      "b: rank 1 on device 0 (GPU-03ab0000)"};
  EXPECT_EQ(describe_placement(seats, assign_devices(seats, false)), expected);
  EXPECT_EQ(describe_placement(seats, {}).front(), "a: rank 0, rank 2");
}

TEST(Placement, TheJobHasASeatPerRank) {
  ASSERT_EQ(std::ssize(job_seats()), ranks::count());
  EXPECT_FALSE(job_seats()[ranks::rank()].host.empty());
}

TEST(Placement, RanksOnTheCpuShareTheMemoryOfTheirNode) {
  if (on_gpu()) GTEST_SKIP() << "a GPU has memory of its own";
  const auto whole = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  EXPECT_EQ(free_memory(), whole / ranks_per_node(job_seats()));
}

}  // namespace
}  // namespace trefoil
