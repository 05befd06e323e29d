#include "communication/halo_memory.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/errors.h"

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

const HaloMemory& cpu_halo_memory() {
  static const CpuHaloMemory memory;
  return memory;
}

}  // namespace trefoil
