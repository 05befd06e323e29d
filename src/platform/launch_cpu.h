#pragma once

#include "platform/launch.h"

namespace trefoil::detail {

// Below this many bytes and flops a launch is over before the threads have started.
constexpr double least_work_for_threads = 1e5;

template <class Kernel>
void run_on_cpu(const Kernel& kernel, int count, [[maybe_unused]] std::int64_t* sums) {
  if constexpr (requires { kernel.skipped(); }) {
    if (kernel.skipped()) return;
  }
  constexpr int terms = sum_count<Kernel>();
  const Cost cost = kernel.cost();
#pragma omp parallel if ((cost.bytes + cost.flops) * count > least_work_for_threads)
  {
    const Kernel mine = kernel;
    if constexpr (terms == 0) {
#pragma omp for schedule(static) nowait
      for (int item = 0; item < count; ++item) mine(item);
    } else {
      std::int64_t words[terms][exact::words_per_sum] = {};
#pragma omp for schedule(static) nowait
      for (int item = 0; item < count; ++item) {
        const auto values = mine(item);
        for (int i = 0; i < terms; ++i) exact::add(words[i], values[i]);
      }
      if (sums != nullptr) {
#pragma omp critical
        for (int i = 0; i < terms; ++i) {
          for (int w = 0; w < exact::words_per_sum; ++w) sums[i * exact::words_per_slot + w] += words[i][w];
        }
      }
    }
  }
}

}  // namespace trefoil::detail
