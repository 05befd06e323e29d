// Runs the steps of peer_protocol.h. A *.kernels.cpp file says TREFOIL_AMONG_PEERS(Work) for each kind of
// work.
#pragma once

#include "base/pulse.h"
#include "communication/peer_protocol.h"
#include "device/launch.h"

#ifdef __CUDACC__
#include "device/launch_cuda.h"
#endif

namespace trefoil::peer {

template <class Work>
void run_on_gpu(const Work& work, int leaf);

// `leaf` is the profile's.
template <class Work>
void run(const Work& work, int leaf) {
  if constexpr (gpu::built) {
    if (on_gpu()) return run_on_gpu(work, leaf);
  }
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  const double start = profile::now();
  for (int strand = 0; strand < work.strands(); ++strand) work.announce({0, 1}, strand);
  for (int strand = 0; strand < work.strands(); ++strand) work.deliver({0, 1}, strand);
  for (int strand = 0; strand < work.strands(); ++strand) work.collect({0, 1}, strand);
  profile::add_call(leaf, profile::now() - start);
}

#ifdef __CUDACC__

template <class Work>
__global__ void __launch_bounds__(Work::threads, 65536 / Work::threads / Work::registers)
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
void run_on_gpu(const Work& work, int leaf) {
  gpu::start(run_strands<Work>, work.strands(), Work::threads, "peer copies", work, !gpu::on_side_stream(),
             gpu::next_stamp(leaf));
}

#define TREFOIL_AMONG_PEERS(...) template void peer::run_on_gpu(const __VA_ARGS__&, int)
#else
#define TREFOIL_AMONG_PEERS(...) static_assert(__VA_ARGS__::threads > 0)
#endif

}  // namespace trefoil::peer
