#pragma once

#include <algorithm>

#include "device/launch.h"

namespace trefoil::detail {

// Below this many bytes and flops a launch is over before the threads have started.
constexpr double least_work_for_threads = 1e5;

template <class Kernel>
void run_on_cpu(const Kernel& kernel, int count, [[maybe_unused]] std::int64_t* sums) {
  if constexpr (requires { kernel.skipped(); }) {
    if (kernel.skipped()) return;
  }
  constexpr int terms = sum_count<Kernel>();
  const int lanes = [] {
    if constexpr (HasLanes<Kernel>) return Kernel::lanes;
    return 1;
  }();
  const Cost cost = kernel.cost();
#pragma omp parallel if ((cost.bytes + cost.flops) * count > least_work_for_threads)
  {
    const Kernel mine = kernel;
    std::array<std::array<std::int64_t, exact::words_per_sum>, terms> words{};
    const auto add_terms = [&](const Terms<terms>& values) {
      for (int i = 0; i < terms; ++i) exact::add(words[i].data(), values[i]);
    };
#pragma omp for schedule(static) nowait
    for (int first = 0; first < count; first += lanes)
      run_items(mine, first, std::min(lanes, count - first), add_terms);
    if (terms > 0 && sums != nullptr) {
#pragma omp critical
      for (int i = 0; i < terms; ++i) {
        for (int w = 0; w < exact::words_per_sum; ++w) sums[i * exact::words_per_slot + w] += words[i][w];
      }
    }
  }
}

}  // namespace trefoil::detail
