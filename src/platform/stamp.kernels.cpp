#ifdef __CUDACC__

#include "platform/launch_cuda.h"

namespace trefoil::gpu {
namespace {

__global__ void stamp_and_copy(Stamp stamp, std::uint32_t* to, const std::uint32_t* from, int words) {
  begin_kernel(stamp);
  for (int i = threadIdx.x; i < words; i += blockDim.x) to[i] = from[i];
}

}  // namespace

void launch_stamp(const Stamp& stamp, std::uint32_t* to, const std::uint32_t* from, int words) {
  start(stamp_and_copy, 1, words > 32 ? 256 : 32, "stamp", stamp, to, from, words);
}

}  // namespace trefoil::gpu

#endif
