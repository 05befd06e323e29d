#include "communication/peer_protocol.h"
#include "communication/sum_words_kernel.h"
#include "device/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(MoveSumWords);

#ifdef __CUDACC__

namespace peer {

// With few registers, since its blocks wait on the GPU while the interior's need the room.
template <class Work>
__global__ void __launch_bounds__(512, 4)
    run_strands(const __grid_constant__ Work work, bool next_may_start, gpu::Stamp stamp) {
  gpu::begin_kernel(stamp, next_may_start);
  const Team team{static_cast<int>(threadIdx.x), Work::threads};
  const int strand = static_cast<int>(blockIdx.x);
  work.announce(team, strand);
  work.deliver(team, strand);
  work.collect(team, strand);
}

// A boundary kernel that started early would hold the interior's room for as long as the halos take.
template <class Work>
void run_on_gpu(const Work& work, int slot) {
  gpu::start(run_strands<Work>, work.strands(), Work::threads, "peer copies", work, !gpu::on_side_stream(),
             gpu::next_stamp(slot));
}

template void run_on_gpu(const Exchange&, int);
template void run_on_gpu(const Sum&, int);

}  // namespace peer

#endif

}  // namespace trefoil
