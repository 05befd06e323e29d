// The code that only a GPU runs: the launch and the sums of a warp.
#pragma once

#include "device/cuda_support.h"
#include "device/launch.h"
#include "device/launch_tuning.h"

namespace trefoil::gpu {

constexpr unsigned whole_warp = 0xffffffff;

// `next_may_start` lets the blocks of the next kernel take their places while this one runs.
__device__ inline void begin_kernel(const Stamp& stamp, [[maybe_unused]] bool next_may_start = true) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (next_may_start) asm volatile("griddepcontrol.launch_dependents;");
#endif
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  unsigned long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  if (stamp.ended >= 0) atomicAdd(stamp.slots + 2 * stamp.ended, time);
  if (stamp.started >= 0) atomicAdd(stamp.slots + 2 * stamp.started, 0 - time);
  if (stamp.counted >= 0) atomicAdd(stamp.slots + 2 * stamp.counted + 1, 1ULL);
}

// A round takes the terms that start in the lowest word left or in the next, which is usually all of them.
// Lane i adds to the i-th of the four words that they touch.
__device__ inline void add_warp_terms(std::int64_t* words, double term) {
  if (!__any_sync(whole_warp, term != 0)) return;
  constexpr int done = exact::words_per_sum;
  const exact::Digits d = exact::digits(term);
  const int lane = threadIdx.x % 32;
  int word = term == 0 ? done : d.first_word;
#pragma unroll 1
  do {
    const int base = __reduce_min_sync(whole_warp, word);
    const int digits[] = {0, d.low, d.middle, d.high, 0};
    int mine = 0;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const int total = __reduce_add_sync(whole_warp, word == base       ? digits[i + 1]
                                                      : word == base + 1 ? digits[i]
                                                                         : 0);
      if (lane == i) mine = total;
    }
    if (mine != 0) atomicAdd(reinterpret_cast<unsigned long long*>(words + base + lane), std::int64_t{mine});
    if (word <= base + 1) word = done;
  } while (__any_sync(whole_warp, word != done));
}

template <class Kernel>
constexpr int register_cap() {
  if constexpr (requires { Kernel::registers; }) {
    return Kernel::registers;
  } else {
    return 255;
  }
}

template <class Kernel>
__global__ void __launch_bounds__(largest_block, 65536 / (largest_block * register_cap<Kernel>()))
    for_each_item(const __grid_constant__ Kernel kernel, int count, bool backwards, std::int64_t* sums,
                  Stamp stamp) {
  begin_kernel(stamp);
  if constexpr (requires { kernel.skipped(); }) {
    if (kernel.skipped()) return;
  }
  const int item = (backwards ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * blockDim.x + threadIdx.x;
  constexpr int terms = detail::sum_count<Kernel>();
  Terms<terms> values{};
  if (item < count) detail::run_items(kernel, item, 1, [&](const Terms<terms>& mine) { values = mine; });
  if constexpr (terms > 0) {
    if (sums == nullptr) return;
    std::int64_t* replica = sums + blockIdx.x % exact::replicas * exact::words_per_sum;
#pragma unroll
    for (int i = 0; i < terms; ++i) add_warp_terms(replica + i * exact::words_per_slot, values[i]);
  }
}

// A warp for each sum.
template <class Step>
__global__ void finish_sums(const __grid_constant__ Step step, std::int64_t* sums, Stamp stamp) {
  __shared__ Terms<Step::sums> totals;
  begin_kernel(stamp);
  constexpr int rounds = exact::words_per_sum / 32;
  const int lane = threadIdx.x % 32;
  std::int64_t* mine = sums + threadIdx.x / 32 * exact::words_per_slot + lane;
  std::int64_t words[rounds] = {};
#pragma unroll
  for (int i = 0; i < exact::replicas * rounds; ++i) words[i % rounds] += mine[32 * i];
#pragma unroll
  for (int i = 0; i < exact::replicas * rounds; ++i) mine[32 * i] = 0;
  double total = 0;
#pragma unroll
  for (int i = 0; i < rounds; ++i) total += exact::word_value(words[i], 32 * i + lane);
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) total += __shfl_xor_sync(whole_warp, total, distance);
  if (lane == 0) totals[threadIdx.x / 32] = total;
  __syncthreads();
  if (threadIdx.x == 0) step(totals);
}

template <class... Parameters, class... Arguments>
void start(void (*kernel)(Parameters...), int blocks, int threads, const char* name, Arguments... arguments) {
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t shape{dim3(blocks), dim3(threads), 0,
                                 stream(),     &early_start,  overlaps_launches() ? 1U : 0U};
  push_range(name);
  const cudaError_t status = cudaLaunchKernelEx(&shape, kernel, arguments...);
  pop_range();
  check(status, name);
}

}  // namespace trefoil::gpu

namespace trefoil::detail {

template <class Kernel>
void run_on_gpu(const Kernel& kernel, int count, std::int64_t* sums, int slot) {
  const std::string& name = name_of<Kernel>();
  const gpu::LaunchShape shape(
      name, count, requires { Kernel::registers; });
  gpu::start(gpu::for_each_item<Kernel>, (count + shape.threads() - 1) / shape.threads(), shape.threads(),
             name.c_str(), kernel, count, shape.backwards(), sums, gpu::next_stamp(slot));
}

template <class Step>
void finish_on_gpu(const Step& step, std::int64_t* sums, int slot) {
  gpu::start(gpu::finish_sums<Step>, 1, 32 * Step::sums, name_of<Step>().c_str(), step, sums,
             gpu::next_stamp(slot));
}

}  // namespace trefoil::detail
