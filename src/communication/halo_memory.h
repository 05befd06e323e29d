// The memory that halos between ranks pass through. The CPU back end has it too, so that every transport
// runs without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>

namespace trefoil {

using HaloBlock = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

class HaloMemory {
 public:
  // Names a block to the other processes of a node.
  using Handle = std::array<std::uint64_t, 8>;

  virtual ~HaloMemory() = default;

  // Zeroed memory for kernels that other processes and network adapters can reach. It must outlive their
  // mappings.
  virtual HaloBlock allocate(std::size_t bytes, Handle& handle) const = 0;
  // Another process's block; null if it is out of reach.
  virtual HaloBlock map(const Handle& handle, std::size_t bytes) const = 0;
  // Host memory that kernels can reach too.
  virtual HaloBlock allocate_staging(std::size_t bytes) const = 0;
  // To or from staging memory, in the order of the launched work and without waiting for it.
  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes) const = 0;
};

const HaloMemory& halo_memory();      // of the back end in use
const HaloMemory& gpu_halo_memory();  // only in a build with CUDA

constexpr std::size_t aligned_box(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

// A zeroed block on every rank. Making and destroying it are collective.
class SharedBlock {
 public:
  // If `with_peers`, each rank maps the blocks of its node; all throw a DeviceError if one cannot.
  SharedBlock(std::size_t bytes, bool with_peers);
  ~SharedBlock();
  SharedBlock(const SharedBlock&) = delete;
  SharedBlock& operator=(const SharedBlock&) = delete;

  // Null if it is not mapped.
  std::byte* of(int rank) const;

 private:
  bool with_peers_;
  HaloBlock own_;
  std::map<int, HaloBlock> peers_;
};

}  // namespace trefoil
