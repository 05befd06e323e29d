// The memory that halos between ranks pass through. The CPU back end has it too, so that every transport
// runs without a GPU.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace trefoil {

using HaloBlock = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

class HaloMemory {
 public:
  // Names a block to the other processes of a node.
  using Handle = std::array<std::uint64_t, 8>;

  virtual ~HaloMemory() = default;

  // Memory for kernels that other processes and network adapters can reach. It must outlive their mappings.
  virtual HaloBlock allocate(std::size_t bytes, Handle& handle) const = 0;
  // Another process's block; null if it is out of reach.
  virtual HaloBlock map(const Handle& handle, std::size_t bytes) const = 0;
  virtual HaloBlock allocate_staging(std::size_t bytes) const = 0;
  // To or from staging memory, in the order of the launched work and without waiting for it.
  virtual void copy(std::byte* to, const std::byte* from, std::size_t bytes) const = 0;
};

const HaloMemory& cpu_halo_memory();
const HaloMemory& gpu_halo_memory();  // only in a build with CUDA

}  // namespace trefoil
