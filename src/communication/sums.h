// Global sums under way, in the back end's memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "device/launch.h"
#include "device/memory.h"

namespace trefoil {

class Sums {
 public:
  // All start at zero.
  explicit Sums(int count);

  std::int64_t* slot(int index) const { return words_.data<std::int64_t>() + index * exact::words_per_slot; }

  // Collective. The totals over all ranks, for which the host waits.
  std::vector<double> collect() const;

  // Collective. Makes every rank's first `count` slots hold the sums over all ranks. It may be part of a
  // `Repeated`.
  void combine_ranks(int count);

 private:
  int count_;
  Buffer words_;
};

// Collective. The words of the sums in `count` slots, added up over the replicas and the ranks.
std::vector<std::int64_t> summed_on_host(const std::int64_t* slots, int count);

// The largest of some non-negative numbers, to which a kernel contributes with `raise_to`.
class Maximum {
 public:
  Maximum() { value_.clear(); }
  double* address() const { return value_.data<double>(); }
  double collect() const;  // collective

 private:
  Buffer value_{sizeof(double)};
};

// Collective. The kernel's terms, summed over the items of all ranks.
template <class Kernel>
auto sum(const Kernel& kernel, int count) {
  Terms<detail::sum_count<Kernel>()> totals{};
  const Sums sums(totals.size());
  launch(kernel, count, sums.slot(0));
  const auto collected = sums.collect();
  std::copy_n(collected.begin(), totals.size(), totals.begin());
  return totals;
}

// Collective. Hands the first Step::sums totals to `step(Terms)` on the device, and sets them back to zero,
// so that a solver's scalars never visit the host. A step has a name, and is instantiated by TREFOIL_STEP.
template <class Step>
void finish(Sums& sums, const Step& step) {
  sums.combine_ranks(Step::sums);
  if constexpr (gpu::built) {
    if (on_gpu()) {
      return detail::finish_on_gpu(step, sums.slot(0),
                                   profile::leaf(detail::name_of<Step>(), profile::Category::compute));
    }
  }
  Terms<Step::sums> totals{};
  for (int i = 0; i < Step::sums; ++i) {
    totals[i] = exact::total(sums.slot(i));
    std::fill_n(sums.slot(i), exact::words_per_sum, 0);
  }
  step(totals);
}

}  // namespace trefoil
