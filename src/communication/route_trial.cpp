#include "communication/route_trial.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <tuple>

#include "base/errors.h"
#include "communication/halo_channel.h"
#include "communication/ordering.h"
#include "communication/placement.h"
#include "communication/ranks.h"
#include "communication/sums.h"

namespace trefoil {
namespace {

using Words = std::vector<std::int64_t>;

// Words of 48 bits that differ for every rank, label and place.
Words test_pattern(int rank, int label, std::size_t bytes) {
  Words words(bytes / sizeof(std::int64_t));
  std::uint64_t state = (static_cast<std::uint64_t>(rank) << 32) + label;
  for (std::int64_t& word : words) {
    state = 6364136223846793005U * state + 1442695040888963407U;  // Knuth's
    word = static_cast<std::int64_t>(state) >> 16;
  }
  return words;
}

void put_pattern(void* device, int label, std::size_t bytes) {
  upload(device, test_pattern(ranks::rank(), label, bytes).data(), bytes);
}

Words words_at(const void* device, std::size_t bytes) {
  return downloaded(static_cast<const std::int64_t*>(device), bytes / sizeof(std::int64_t));
}

// The words of the sums in some slots, added to `sums`.
void add_replicas(Words& sums, const Words& slots) {
  sums.resize(slots.size() / exact::replicas);
  exact::add_replicas(sums.data(), slots.data(), static_cast<int>(slots.size() / exact::words_per_slot));
}

class Trial {
 public:
  explicit Trial(const Routes& routes) : routes_(routes), channel_(neighbours_, sizes(large_), routes) {}

  // Each of the three goes through all its rounds whatever it finds, since the other ranks do.
  bool exchanges_are_right() {
    bool right = true;
    for (const std::size_t bytes : {large_, small}) {
      const auto fill = [&](int round) {
        for (int face = first_face; face < face_count; ++face)
          put_pattern(channel_.outbox(face), face_count * round + face, bytes);
      };
      const auto check = [&](int round) {
        for (int face = first_face; face < face_count; ++face) {
          right &= words_at(channel_.inbox(face), bytes) ==
                   test_pattern(neighbours_[face], face_count * round + opposite(face), bytes);
        }
      };
      in_rounds(
          fill, [&] { overlap([] {}, [&] { channel_.exchange(sizes(bytes)); }); }, check);
    }
    return right;
  }

  bool sums_are_right() {
    bool right = true;
    for (const int count : {2, most_test_sums}) {
      const std::size_t bytes = count * slot_bytes;
      const auto check = [&](int round) {
        Words expected;
        Words found;
        for (int rank = 0; rank < ranks::count(); ++rank)
          add_replicas(expected, test_pattern(rank, round, bytes));
        add_replicas(found, words_at(slots(), bytes));
        right &= found == expected;
      };
      in_rounds([&](int round) { put_pattern(slots(), round, bytes); },
                [&] { routes_.far->sum(slots(), count); }, check);
    }
    return right;
  }

  bool gathers_are_right() {
    bool right = true;
    const auto check = [&](int round) {
      Words expected;
      for (int rank = 0; rank < ranks::count(); ++rank)
        std::ranges::copy(test_pattern(rank, round, small), std::back_inserter(expected));
      right &= words_at(gathered_.data(), gathered_.size()) == expected;
    };
    in_rounds([&](int round) { put_pattern(slots(), round, small); },
              [&] { routes_.far->gather(gathered_.data(), slots_.data(), small); }, check);
    return right;
  }

  RouteTimes times() {
    slots_.clear();
    return {seconds_of([&] { channel_.exchange(sizes(small)); }),
            seconds_of([&] { channel_.exchange(sizes(large_)); }), 0,
            seconds_of([&] { routes_.far->sum(slots(), 2); })};
  }

  double bytes_sent() const { return static_cast<double>((face_count - first_face) * large_); }

 private:
  static constexpr int first_face = 4;
  static constexpr int most_test_sums = 6;
  static constexpr std::size_t small = 4096;
  static constexpr std::size_t slot_bytes = sizeof(std::int64_t) * exact::words_per_slot;

  // Along z to the next rank, and along t to the next node, or else half way round this one.
  static std::array<int, face_count> test_neighbours() {
    const int count = ranks::count();
    const int per_node = ranks_per_node(job_seats());
    std::array<int, face_count> neighbours{};
    for (int face = first_face; face < face_count; ++face) {
      const int distance = face / 2 == 2 ? 1 : per_node < count ? per_node : count / 2;
      neighbours[face] = (ranks::rank() + count + (face % 2 == 0 ? -distance : distance)) % count;
    }
    return neighbours;
  }

  static FaceSizes sizes(std::size_t bytes) { return {0, 0, 0, 0, bytes, bytes, bytes, bytes}; }

  std::int64_t* slots() const { return slots_.data<std::int64_t>(); }

  std::function<void()> as_graph(const std::function<void()>& work) const {
    if constexpr (gpu::built) {
      if (on_gpu() && routes_.work_in_stream()) return gpu::record(work);
    }
    return work;
  }

  // Once directly, and twice as a solver would.
  void in_rounds(const std::function<void(int)>& fill, std::function<void()> work,
                 const std::function<void(int)>& check) {
    for (int pass = 0; pass < 3; ++pass, ++round_) {
      if (pass == 1) work = as_graph(work);
      fill(round_);
      work();
      check(round_);
    }
  }

  // The first batch also brings the ranks into step.
  double seconds_of(const std::function<void()>& work) const {
    constexpr int batch = 8;
    const auto run_batch = as_graph([&] {
      for (int i = 0; i < batch; ++i) work();
    });
    double least = INFINITY;
    for (int repeat = 0; repeat < 3; ++repeat) {
      const double start = profile::now();
      run_batch();
      synchronise();
      least = std::min(least, (profile::now() - start) / batch);
    }
    return least;
  }

  Routes routes_;
  std::size_t large_ = on_gpu() ? 1 << 20 : 1 << 16;  // a 16-bit face of 64^3 x 128 on 32 GPUs
  std::array<int, face_count> neighbours_ = test_neighbours();
  HaloChannel channel_;
  Buffer slots_{most_test_sums * slot_bytes};
  Buffer gathered_{small * ranks::count()};
  int round_ = 0;
};

void abandon_both(const Routes& routes) {
  routes.near->abandon();
  routes.far->abandon();
}

// Collective. Another thread abandons the carriers if `is_right` is late, which lets it return.
void run_stage(const Routes& routes, double seconds, const char* what,
               const std::function<bool()>& is_right) {
  std::promise<void> finished;
  auto alarm = std::async(std::launch::async, [&, done = finished.get_future()] {
    const bool is_late = done.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::timeout;
    if (is_late) abandon_both(routes);
    return is_late;
  });
  std::string failure;
  try {
    if (!is_right()) failure = fmt::format("{} delivered wrong bits to rank {}", what, ranks::rank());
  } catch (const std::exception& error) {
    failure = error.what();
  }
  finished.set_value();
  // Staging cannot be abandoned, so it has only been slow.
  const bool has_stalled = alarm.get() && routes.near->transport() != Transport::staged;
  if (ranks::max(has_stalled ? 1 : 0) > 0)
    throw DeviceError(fmt::format("{} stalled for {:g} s", what, seconds));
  ranks::together([&] {
    if (!failure.empty()) throw DeviceError(failure);
  });
}

}  // namespace

RouteTimes try_routes(const Routes& routes, double seconds) {
  auto trial = std::make_unique<Trial>(routes);
  RouteTimes times{};
  try {
    run_stage(routes, seconds, "an exchange", [&] { return trial->exchanges_are_right(); });
    run_stage(routes, seconds, "a sum", [&] { return trial->sums_are_right(); });
    run_stage(routes, seconds, "a gather", [&] { return trial->gathers_are_right(); });
    run_stage(routes, seconds, "the timing", [&] {
      times = trial->times();
      return true;
    });
  } catch (const DeviceError&) {
    abandon_both(routes);
    std::ignore = trial.release();  // late messages may still be written to its buffers
    throw;
  }
  for (double* time : {&times.small_exchange, &times.large_exchange, &times.sum}) *time = ranks::max(*time);
  times.bandwidth = trial->bytes_sent() / times.large_exchange;
  return times;
}

}  // namespace trefoil
