#include "communication/halo_memory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <exception>
#include <tuple>

#include "base/errors.h"
#include "communication/placement.h"
#include "communication/ranks.h"
#include "device/backend.h"

namespace trefoil {
namespace {

// The block owns the descriptor, through which the others open the file.
HaloBlock map_memory_file(int descriptor, std::size_t bytes) {
  if (descriptor < 0) return nullptr;
  void* data = ftruncate(descriptor, static_cast<off_t>(bytes)) == 0
                   ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                   : MAP_FAILED;
  if (data == MAP_FAILED) {
    close(descriptor);
    return nullptr;
  }
  return {static_cast<std::byte*>(data), [=](std::byte* block) {
            munmap(block, bytes);
            close(descriptor);
          }};
}

class CpuHaloMemory : public HaloMemory {
 public:
  HaloBlock allocate(std::size_t bytes, Handle& handle) const override {
    const int descriptor = memfd_create("trefoil halos", MFD_CLOEXEC);
    HaloBlock block = map_memory_file(descriptor, bytes);
    if (!block) throw DeviceError(fmt::format("out of memory: {} MiB for halos", bytes >> 20));
    handle = {static_cast<std::uint64_t>(getpid()), static_cast<std::uint64_t>(descriptor)};
    return block;
  }

  HaloBlock map(const Handle& handle, std::size_t bytes) const override {
    const std::string path = fmt::format("/proc/{}/fd/{}", handle[0], handle[1]);
    return map_memory_file(::open(path.c_str(), O_RDWR | O_CLOEXEC), bytes);
  }

  HaloBlock allocate_staging(std::size_t bytes) const override {
    return {new std::byte[bytes], std::default_delete<std::byte[]>()};
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) const override {
    std::memcpy(to, from, bytes);
  }
};

}  // namespace

const HaloMemory& halo_memory() {
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu_halo_memory();
  }
  static const CpuHaloMemory memory;
  return memory;
}

SharedBlock::SharedBlock(std::size_t bytes, bool with_peers) : with_peers_(with_peers) {
  HaloMemory::Handle handle{};
  ranks::together([&] { own_ = halo_memory().allocate(bytes, handle); });
  if (!with_peers) return;
  const auto handles = ranks::all_gather(handle);
  const std::vector<Seat>& seats = job_seats();
  try {
    ranks::together([&] {
      for (int rank = 0; rank < ranks::count(); ++rank) {
        if (rank == ranks::rank() || seats[rank].host != seats[ranks::rank()].host) continue;
        peers_[rank] = halo_memory().map(handles[rank], bytes);
        if (peers_[rank]) continue;
        throw DeviceError(fmt::format(
            "rank {} cannot map the memory of rank {} on the same node. Peer copies need each rank "
            "to see all GPUs of its node",
            ranks::rank(), rank));
      }
    });
  } catch (const DeviceError&) {
    peers_.clear();
    ranks::barrier();
    throw;
  }
}

// A block may only be freed after the peers have unmapped it. After an error they may never say so, and it is
// left to the end of the process.
SharedBlock::~SharedBlock() {
  try {
    if (std::uncaught_exceptions() == 0) {
      synchronise();
      peers_.clear();
      if (with_peers_) ranks::barrier();
      return;
    }
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the next call to the device reports it
  }
  std::ignore = own_.release();
  for (auto& [rank, block] : peers_) std::ignore = block.release();
}

std::byte* SharedBlock::of(int rank) const {
  if (rank == ranks::rank()) return own_.get();
  return peers_.contains(rank) ? peers_.at(rank).get() : nullptr;
}

}  // namespace trefoil
