// For the files of this layer that call the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>

namespace trefoil::gpu {

// Throws a DeviceError that names `what`.
void check(cudaError_t status, const char* what);

// The stream that launches go to.
cudaStream_t stream();

// The first thread of a kernel ends the interval of the slot before and starts its own.
struct Stamp {
  unsigned long long* slots;  // nanoseconds and calls of each slot
  int ended;                  // -1: none
  int started;
  int counted;
};
Stamp next_stamp(int slot);

// Defined in stamp.kernels.cpp. Copies `words` of 4 bytes, and stamps.
void launch_stamp(const Stamp& stamp, std::uint32_t* to, const std::uint32_t* from, int words);

// Whether a kernel may be set up while the one before it drains.
bool overlaps_launches();

}  // namespace trefoil::gpu
