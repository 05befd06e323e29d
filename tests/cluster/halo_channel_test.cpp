// CMakeLists.txt also runs these on several ranks.
#include "communication/halo_channel.h"

#include <gtest/gtest.h>

#include <chrono>
#include <numeric>
#include <thread>

#include "base/errors.h"
#include "communication/messages.h"
#include "communication/ranks.h"
#include "communication/start.h"
#include "communication/transport.h"
#include "device/backend.h"
#include "device/memory.h"
#include "lattice/partition.h"

namespace trefoil {
namespace {

constexpr std::size_t most_words = 5000;  // past MPI's limit for eager messages

// Along x a rank is its own neighbour, and y is not used.
std::array<int, face_count> test_neighbours() {
  const int along_z = ranks::count() % 2 == 0 ? 2 : 1;
  const Extents grid{1, 1, along_z, ranks::count() / along_z};
  const Partition part{grid, grid, ranks::rank()};
  std::array<int, face_count> neighbours{};
  for (int face = 0; face < face_count; ++face) neighbours[face] = part.neighbour(face / 2, face % 2 * 2 - 1);
  return neighbours;
}

// Sizes vary, and directions sit out different rounds, as they do for deep halos.
std::vector<int> letter(int rank, int face, int round) {
  const int mu = face / 2;
  const bool sits_out = mu == 1 || round % (mu + 2) == 1;
  std::vector<int> words(sits_out ? 0 : most_words >> (round % 4 * 4));
  std::iota(words.begin(), words.end(), ((round * 8 + rank) * face_count + face) * most_words);
  return words;
}

class HaloChannelTest : public testing::TestWithParam<TransportChoice> {
 protected:
  static void start_with(TransportChoice transport) {
    start_backend({on_gpu() ? BackendChoice::cuda : BackendChoice::cpu, transport, true});
  }
  void TearDown() override { start_with(TransportChoice::automatic); }
};

TEST_P(HaloChannelTest, DeliversEveryFaceWhileNeighboursRunAhead) {
  if (GetParam() == TransportChoice::device && on_gpu() && !mpi_takes_gpu_memory().value_or(false)) {
    GTEST_SKIP() << "this MPI is not CUDA-aware";
  }
  start_with(GetParam());
  const auto neighbours = test_neighbours();
  FaceSizes capacities{};
  for (int face = 0; face < face_count; ++face)
    capacities[face] = face / 2 == 1 ? 0 : most_words * sizeof(int);
  HaloChannel channel(neighbours, capacities);

  for (int round = 0; round < 24; ++round) {
    FaceSizes bytes{};
    std::array<const int*, face_count> inboxes{};
    for (int face = 0; face < face_count; ++face) {
      const std::vector<int> words = letter(ranks::rank(), face, round);
      bytes[face] = words.size() * sizeof(int);
      upload(channel.outbox(face), words.data(), bytes[face]);
      inboxes[face] = reinterpret_cast<const int*>(channel.inbox(face));
    }
    channel.exchange(bytes);
    // One rank reads late, when its neighbours have written the next round.
    if (round % ranks::count() == ranks::rank()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    for (int face = 0; face < face_count; ++face) {
      const std::vector<int> expected = letter(neighbours[face], opposite(face), round);
      EXPECT_TRUE(downloaded(inboxes[face], expected.size()) == expected)
          << "round " << round << ", face " << face;
    }
  }
}

constexpr std::array transport_names{"automatic", "peer", "device", "staged"};
INSTANTIATE_TEST_SUITE_P(Transports, HaloChannelTest,
                         testing::Values(TransportChoice::automatic, TransportChoice::peer,
                                         TransportChoice::device, TransportChoice::staged),
                         [](const auto& test) { return transport_names.at(test.index); });

TEST(TransportPlan, GivesMpiGpuMemoryOnlyIfItSaysThatItCan) {
  const auto between_nodes = [](std::optional<bool> aware) {
    const TransportPlan plan = plan_transports(TransportChoice::automatic, true, aware);
    EXPECT_TRUE(plan.tries_peers && !plan.needs_peers);
    return plan.otherwise;
  };
  EXPECT_EQ(between_nodes(true), Transport::device);
  EXPECT_EQ(between_nodes(false), Transport::staged);
  EXPECT_EQ(between_nodes(std::nullopt), Transport::staged);
}

TEST(TransportPlan, TakesTheUsersWordUnlessMpiDeniesIt) {
  EXPECT_EQ(plan_transports(TransportChoice::device, true, std::nullopt).otherwise, Transport::device);
  EXPECT_THROW(plan_transports(TransportChoice::device, true, false), InputError);
  EXPECT_FALSE(plan_transports(TransportChoice::staged, true, true).tries_peers);
  EXPECT_EQ(plan_transports(TransportChoice::peer, true, true).otherwise, Transport::staged);
}

}  // namespace
}  // namespace trefoil
