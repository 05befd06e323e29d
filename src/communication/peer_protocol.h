// Exchanges and sums between the ranks of a node, by kernels that write into each other's memory.
//
// The work is cut into strands. A strand meets its twin on the other rank through two flags, which hold the
// number n of the meeting:
//
//   announce   sets the twin's `ready`: my earlier kernels have ended, so my inbox is free
//   deliver    waits for its own `ready`, writes to the twin's inbox, and sets the twin's `written`
//   collect    waits for its own `written`
//
// n is counted in the back end's memory and no address ever changes, so a graph can replay all this. A GPU
// gives each strand a block. A CPU takes all strands through one step before the next.
#pragma once

#include <sched.h>

#include "communication/carrier.h"
#include "device/exact_sum.h"
#include "device/portable.h"

namespace trefoil {

struct alignas(32) Handshake {
  std::uint32_t ready;
  std::uint32_t written;
  std::uint32_t meetings;  // only the owner touches it
};

namespace peer {

// The threads of one strand.
struct Team {
  int thread;
  int threads;

  TREFOIL_INLINE static void meet() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
};

// Orders this thread's accesses, and those of a team that it has met, as other GPUs see them.
TREFOIL_INLINE void fence() {
#ifdef __CUDA_ARCH__
  asm volatile("fence.acq_rel.sys;" ::: "memory");
#else
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

TREFOIL_INLINE std::uint32_t read_flag(const std::uint32_t& flag) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile std::uint32_t*>(&flag);
#else
  return __atomic_load_n(&flag, __ATOMIC_ACQUIRE);
#endif
}

TREFOIL_INLINE void set_flag(std::uint32_t& flag, std::uint32_t value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile std::uint32_t*>(&flag) = value;
#else
  __atomic_store_n(&flag, value, __ATOMIC_RELEASE);
#endif
}

// `abandoned` is in the host's memory, which is slow to read. The watchdog ends a job long before a GPU's
// thread runs out of looks, after about an hour.
TREFOIL_INLINE void await(const std::uint32_t& flag, std::uint32_t meeting, const std::uint32_t* abandoned) {
  for (std::uint32_t looks = 1; static_cast<std::int32_t>(read_flag(flag) - meeting) < 0; ++looks) {
    if (looks % 64 != 0) continue;
    if (read_flag(*abandoned) != 0) return;
#ifdef __CUDA_ARCH__
    if (looks == 0) __trap();
    if (looks > 4096) __nanosleep(50000);
#else
    sched_yield();
#endif
  }
#ifdef __CUDA_ARCH__
  asm volatile("{ .reg .b32 seen; ld.acquire.sys.u32 seen, [%0]; }" ::"l"(&flag) : "memory");
#endif
}

// The flags' part of the three steps, for one strand and some parcels. A thread looks after each parcel.
struct Meeting {
  const Parcel* parcels;
  int count;
  int strand;
  const std::uint32_t* abandoned;

  TREFOIL_INLINE void announce(Team team) const {
    for (int i = team.thread; i < count; i += team.threads) set_flag(theirs(i).ready, ++mine(i).meetings);
  }
  TREFOIL_INLINE void await_ready(Team team) const {
    for (int i = team.thread; i < count; i += team.threads) await(mine(i).ready, mine(i).meetings, abandoned);
    Team::meet();
  }
  TREFOIL_INLINE void say_written(Team team) const {
    Team::meet();
    for (int i = team.thread; i < count; i += team.threads) {
      fence();
      set_flag(theirs(i).written, mine(i).meetings);
    }
  }
  TREFOIL_INLINE void await_written(Team team) const {
    for (int i = team.thread; i < count; i += team.threads)
      await(mine(i).written, mine(i).meetings, abandoned);
    Team::meet();
  }

 private:
  TREFOIL_INLINE Handshake& mine(int i) const { return parcels[i].my_flags[strand]; }
  TREFOIL_INLINE Handshake& theirs(int i) const { return parcels[i].their_flags[strand]; }
};

struct Parcels {
  std::array<Parcel, most_peers> parcels;
  int count;
  const std::uint32_t* abandoned;
};

// The strands of a parcel take turns along it, in runs of chunks.
struct Exchange : Parcels {
  static constexpr int threads = 512;
  static constexpr int registers = 32;     // few, since its blocks wait while the interior's need the room
  static constexpr int run = 4 * threads;  // four loads in flight for each thread
  static constexpr int most_strands = 16;  // of a parcel
  using Unit = Chunk<std::int32_t>;

  // Two ranks must cut a parcel alike, so the cut depends on nothing but its size.
  TREFOIL_INLINE static int strands_of(const Parcel& parcel) {
    const int pairs_of_runs = (chunks_of(parcel) + 2 * run - 1) / (2 * run);
    return pairs_of_runs < most_strands ? pairs_of_runs : int{most_strands};
  }

  int strands() const {
    int all = 0;
    for (int i = 0; i < count; ++i) all += strands_of(parcels[i]);
    return all;
  }

  TREFOIL_INLINE void announce(Team team, int strand) const { meeting(strand).announce(team); }

  TREFOIL_INLINE void deliver(Team team, int strand) const {
    const Meeting m = meeting(strand);
    m.await_ready(team);
    copy(team, m, m.parcels->their_inbox, m.parcels->outbox);
    m.say_written(team);
  }

  TREFOIL_INLINE void collect(Team team, int strand) const {
    const Meeting m = meeting(strand);
    m.await_written(team);
    if (m.parcels->kept != nullptr) copy(team, m, m.parcels->kept, m.parcels->inbox);
  }

 private:
  TREFOIL_INLINE static int chunks_of(const Parcel& parcel) {
    return static_cast<int>((parcel.bytes + sizeof(Unit) - 1) / sizeof(Unit));
  }

  TREFOIL_INLINE Meeting meeting(int strand) const {
    int i = 0;
    while (strand >= strands_of(parcels[i])) strand -= strands_of(parcels[i++]);
    return {&parcels[i], 1, strand, abandoned};
  }

  TREFOIL_INLINE static void copy(Team team, const Meeting& m, std::byte* target, const std::byte* source) {
    auto* to = reinterpret_cast<Unit*>(target);
    const auto* from = reinterpret_cast<const Unit*>(source);
    const int chunks = chunks_of(*m.parcels);
    TREFOIL_NO_UNROLL
    for (int first = m.strand * run; first < chunks; first += strands_of(*m.parcels) * run) {
      const int end = first + threads < chunks ? first + threads : chunks;
      TREFOIL_NO_UNROLL
      for (int i = first + team.thread; i < end; i += team.threads) {
        std::array<Unit, run / threads> held{};
        TREFOIL_UNROLL
        for (int k = 0; k < run / threads; ++k) {
          if (i + k * threads < chunks) held[k] = from[i + k * threads];
        }
        TREFOIL_UNROLL
        for (int k = 0; k < run / threads; ++k) {
          if (i + k * threads < chunks) to[i + k * threads] = held[k];
        }
      }
    }
  }
};

// A strand for each sum, and a parcel for each rank, this one included.
struct Sum : Parcels {
  static constexpr int threads = exact::words_per_sum;
  static constexpr int registers = 128;

  std::int64_t* slots;
  int sums;

  int strands() const { return sums; }

  TREFOIL_INLINE void announce(Team team, int strand) const { meeting(strand).announce(team); }

  TREFOIL_INLINE void deliver(Team team, int strand) const {
    meeting(strand).await_ready(team);
    for (int w = team.thread; w < threads; w += team.threads) {
      const std::int64_t word = exact::take_word(slots + strand * exact::words_per_slot, w);
      for (int i = 0; i < count; ++i)
        reinterpret_cast<std::int64_t*>(parcels[i].their_inbox)[strand * threads + w] = word;
    }
    meeting(strand).say_written(team);
  }

  TREFOIL_INLINE void collect(Team team, int strand) const {
    meeting(strand).await_written(team);
    for (int w = team.thread; w < threads; w += team.threads) {
      std::int64_t word = 0;
      for (int i = 0; i < count; ++i)
        word += reinterpret_cast<const std::int64_t*>(parcels[i].inbox)[strand * threads + w];
      slots[strand * exact::words_per_slot + w] = word;
    }
  }

 private:
  TREFOIL_INLINE Meeting meeting(int strand) const { return {parcels.data(), count, strand, abandoned}; }
};

// An exchange that needs no outboxes: one kernel packs each item straight into the other rank's inbox, and
// unpacks those that arrive. Its blocks are large, so nothing should run beside it.
template <class Cargo>
struct Relay : Parcels {
  static constexpr int threads = 1024;
  static constexpr int registers = 64;

  Cargo cargo;
  std::array<int, most_peers + 1> first_items;  // of each parcel, and the end of the last

  int strands() const { return count * Exchange::most_strands; }

  TREFOIL_INLINE void announce(Team team, int strand) const { meeting(strand).announce(team); }

  TREFOIL_INLINE void deliver(Team team, int strand) const {
    meeting(strand).await_ready(team);
    for_items(team, strand, [&](int item) { cargo.pack(item); });
    meeting(strand).say_written(team);
  }

  TREFOIL_INLINE void collect(Team team, int strand) const {
    meeting(strand).await_written(team);
    for_items(team, strand, [&](int item) { cargo.unpack(item); });
  }

 private:
  TREFOIL_INLINE Meeting meeting(int strand) const {
    return {&parcels[strand / Exchange::most_strands], 1, strand % Exchange::most_strands, abandoned};
  }

  // Twins take the same stretch of their parcels, of whole warps.
  template <class Job>
  TREFOIL_INLINE void for_items(Team team, int strand, const Job& job) const {
    constexpr int round = 32 * Exchange::most_strands;
    const int start = first_items[strand / Exchange::most_strands];
    const int size = first_items[strand / Exchange::most_strands + 1] - start;
    const int stretch = (size + round - 1) / round * 32;
    const int first = strand % Exchange::most_strands * stretch;
    const int end = first + stretch < size ? first + stretch : size;
    TREFOIL_NO_UNROLL
    for (int i = first + team.thread; i < end; i += team.threads) job(start + i);
  }
};

}  // namespace peer
}  // namespace trefoil
