#ifdef __CUDACC__

#include "device/launch_cuda.h"

namespace trefoil::gpu {
namespace {

__global__ void stamp_and_copy(Stamp stamp, std::uint32_t* to, const std::uint32_t* from, int words) {
  begin_kernel(stamp);
  for (int i = threadIdx.x; i < words; i += blockDim.x) to[i] = from[i];
}

}  // namespace

// Only code that was compiled for sm_90 or later waits for the kernel before it, and a newer device may be
// running older PTX. Graphs can hold such launches from CUDA 12.3 on, in the runtime and in the driver.
bool overlaps_launches() {
  static const bool overlaps = [] {
    cudaFuncAttributes compiled{};
    int driver = 0;
    check(cudaFuncGetAttributes(&compiled, stamp_and_copy), "loading the kernels");
    check(cudaDriverGetVersion(&driver), "reading the driver's version");
    return compiled.ptxVersion >= 90 && std::min(driver, CUDART_VERSION) >= 12030;
  }();
  return overlaps;
}

void launch_stamp(const Stamp& stamp, std::uint32_t* to, const std::uint32_t* from, int words) {
  start(stamp_and_copy, 1, words > 32 ? 256 : 32, "stamp", stamp, to, from, words);
}

}  // namespace trefoil::gpu

#endif
