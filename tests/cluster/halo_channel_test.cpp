// CMakeLists.txt also runs these on several ranks.
#include "communication/halo_channel.h"

#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "communication/gather.h"
#include "communication/messages.h"
#include "communication/ordering.h"
#include "communication/ranks.h"
#include "communication/start.h"
#include "communication/sums.h"
#include "device/backend.h"
#include "device/memory.h"
#include "lattice/partition.h"

namespace trefoil {
namespace {

// Past MPI's limit for eager messages, and enough for several strands of peer copies.
constexpr std::size_t most_words = 41'003;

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

// On one rank everything goes to that rank itself.
class EveryRoute : public testing::TestWithParam<TransportChoice> {
 protected:
  static void start_with(TransportChoice transport, bool through_self) {
    start_backend({on_gpu() ? BackendChoice::cuda : BackendChoice::cpu, transport, true, {}, through_self});
  }

  void SetUp() override {
    if (GetParam() == TransportChoice::device && on_gpu() && !mpi_takes_gpu_memory().value_or(false)) {
      GTEST_SKIP() << "this MPI is not CUDA-aware";
    }
    if (GetParam() == TransportChoice::nccl) {
      if (!on_gpu() || !built_with_nccl) GTEST_SKIP() << "NCCL needs a GPU";
      // NCCL refuses two ranks on one GPU, unless it takes them for two hosts.
      setenv("NCCL_HOSTID", std::to_string(ranks::rank()).c_str(), 0);
    }
    start_with(GetParam(), true);
    if (GetParam() == TransportChoice::automatic) return;
    ASSERT_EQ(static_cast<int>(job_routes().near->transport()), static_cast<int>(GetParam()) - 1);
  }

  void TearDown() override { start_with(TransportChoice::staged, false); }
};

TEST_P(EveryRoute, DeliversEveryFaceWhileNeighboursRunAhead) {
  const auto neighbours = test_neighbours();
  FaceSizes capacities{};
  for (int face = 0; face < face_count; ++face)
    capacities[face] = face / 2 == 1 ? 0 : most_words * sizeof(int);
  HaloChannel channel(neighbours, capacities);

  for (int round = 0; round < 12; ++round) {
    FaceSizes bytes{};
    std::array<const int*, face_count> inboxes{};
    for (int face = 0; face < face_count; ++face) {
      const std::vector<int> words = letter(ranks::rank(), face, round);
      bytes[face] = words.size() * sizeof(int);
      upload(channel.outbox(face), words.data(), bytes[face]);
      inboxes[face] = reinterpret_cast<const int*>(channel.inbox(face));
    }
    channel.exchange(bytes);
    // One rank reads late, when its neighbours are ready with the next round.
    if (round % ranks::count() == ranks::rank()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    for (int face = 0; face < face_count; ++face) {
      const std::vector<int> expected = letter(neighbours[face], opposite(face), round);
      EXPECT_TRUE(downloaded(inboxes[face], expected.size()) == expected)
          << "round " << round << ", face " << face;
    }
  }
}

TEST_P(EveryRoute, CombinesMoreSumsThanOneRoundHolds) {
  const int count = Carrier::most_sums + 3;
  std::vector<std::int64_t> words(std::size_t{exact::words_per_slot} * (count + 1));
  for (int i = 0; i <= count; ++i) {
    const int replica = on_gpu() ? i % exact::replicas : 0;
    exact::add(&words[i * exact::words_per_slot + replica * exact::words_per_sum],
               (i - 0.5) * (ranks::rank() + 1));
  }
  Sums sums(count + 1);
  upload(sums.slot(0), words.data(), words.size() * sizeof(std::int64_t));
  sums.combine_ranks(count);

  std::vector<std::int64_t> found(std::size_t{exact::words_per_sum} * (count + 1));
  exact::add_replicas(found.data(), downloaded(sums.slot(0), words.size()).data(), count + 1);
  for (int i = 0; i <= count; ++i) {
    const int weight = i < count ? ranks::count() * (ranks::count() + 1) / 2 : ranks::rank() + 1;
    ASSERT_EQ(exact::total(&found[std::size_t{exact::words_per_sum} * i]), (i - 0.5) * weight) << "sum " << i;
  }
}

// One exchange in the body, so that a graph would go wrong if buffers took turns.
TEST_P(EveryRoute, GathersAndExchangesInARepeatedBody) {
  constexpr std::size_t words = 140'004;  // more than the peers take in one piece
  constexpr std::size_t bytes = words * sizeof(int);
  const auto neighbours = test_neighbours();
  const FaceSizes sizes{0, 0, 0, 0, 0, 0, bytes, bytes};
  HaloChannel channel(neighbours, sizes);
  const Buffer all(bytes * ranks::count());
  Repeated body([&] {
    channel.exchange(sizes);
    all_gather_on_device(all.data(), channel.inbox(6), bytes);
  });
  std::int64_t waits = 0;
  for (int round = 0; round < 4; ++round) {
    std::vector<int> values(words);
    std::iota(values.begin(), values.end(), round + ranks::rank() * words);
    upload(channel.outbox(7), values.data(), bytes);
    waits -= profile::report().tree.front().host_waits + (on_gpu() ? 1 : 0);  // a report waits for a GPU
    body();
    waits += profile::report().tree.front().host_waits;
    const auto found = downloaded(all.data<int>(), words * ranks::count());
    const auto senders = ranks::all_gather(neighbours[6]);
    for (int rank = 0; rank < ranks::count(); ++rank) {
      std::iota(values.begin(), values.end(), round + senders[rank] * words);
      EXPECT_TRUE(std::ranges::equal(values, std::span(found).subspan(rank * words, words))) << round;
    }
  }
  EXPECT_EQ(waits == 0, job_routes().work_in_stream()) << waits << " waits";
}

constexpr std::array transport_names{"automatic", "peer", "device", "staged", "nccl"};
INSTANTIATE_TEST_SUITE_P(Transports, EveryRoute,
                         testing::Values(TransportChoice::automatic, TransportChoice::peer,
                                         TransportChoice::device, TransportChoice::staged,
                                         TransportChoice::nccl),
                         [](const auto& test) { return transport_names.at(test.index); });

}  // namespace
}  // namespace trefoil
