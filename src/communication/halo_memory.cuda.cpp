#include <bit>

#include "base/log.h"
#include "communication/halo_memory.h"
#include "device/cuda_support.h"
#include "device/gpu.h"

namespace trefoil {
namespace {

// A failure here only means another transport, so it must not linger as the runtime's last error.
bool ipc_succeeded(cudaError_t status) {
  if (status == cudaSuccess) return true;
  log::debug("no CUDA IPC: {}", cudaGetErrorString(cudaGetLastError()));
  return false;
}

class GpuHaloMemory : public HaloMemory {
 public:
  // Not from the pool, which IPC handles and GPUDirect do not cover. A handle shares whole pages of 2 MiB.
  HaloBlock allocate(std::size_t bytes, Handle& handle) const override {
    constexpr std::size_t page = 2 << 20;
    void* data = nullptr;
    gpu::check(cudaMalloc(&data, (bytes + page - 1) / page * page), "allocating halos");
    gpu::clear(data, bytes);
    gpu::synchronise();
    cudaIpcMemHandle_t exported{};
    handle = ipc_succeeded(cudaIpcGetMemHandle(&exported, data)) ? std::bit_cast<Handle>(exported) : Handle{};
    return {static_cast<std::byte*>(data), cudaFree};
  }

  HaloBlock map(const Handle& handle, std::size_t /*bytes*/) const override {
    void* data = nullptr;
    const auto imported = std::bit_cast<cudaIpcMemHandle_t>(handle);
    if (handle == Handle{} ||
        !ipc_succeeded(cudaIpcOpenMemHandle(&data, imported, cudaIpcMemLazyEnablePeerAccess))) {
      return nullptr;
    }
    return {static_cast<std::byte*>(data), cudaIpcCloseMemHandle};
  }

  HaloBlock allocate_staging(std::size_t bytes) const override {
    void* data = nullptr;
    gpu::check(cudaMallocHost(&data, bytes), "pinning memory for halos");
    return {static_cast<std::byte*>(data), cudaFreeHost};
  }

  void copy(std::byte* to, const std::byte* from, std::size_t bytes) const override {
    gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu::stream()), "staging a halo");
  }
};

}  // namespace

const HaloMemory& gpu_halo_memory() {
  static const GpuHaloMemory memory;
  return memory;
}

}  // namespace trefoil
