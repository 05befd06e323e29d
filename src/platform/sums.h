// Global sums under way, in the back end's memory.
#pragma once

#include <cstdint>
#include <vector>

#include "platform/exact_sum.h"
#include "platform/memory.h"

namespace trefoil {

class Sums {
 public:
  // All start at zero.
  explicit Sums(int count);

  std::int64_t* slot(int index) const { return words_.data<std::int64_t>() + index * exact::words_per_slot; }

  // Collective. The totals over all ranks.
  std::vector<double> collect() const;

  // Collective. Makes every rank's first `count` slots hold the sums over all ranks.
  void combine_ranks(int count);

 private:
  std::vector<std::int64_t> global_words(int count) const;

  int count_;
  Buffer words_;
};

// The largest of some non-negative numbers, to which a kernel contributes with `raise_to`.
class Maximum {
 public:
  Maximum() { value_.clear(); }
  double* address() const { return value_.data<double>(); }
  double collect() const;  // collective

 private:
  Buffer value_{sizeof(double)};
};

// Non-negative doubles are ordered as their bits are.
TREFOIL_INLINE void raise_to(double* maximum, double value) {
  auto* target = reinterpret_cast<unsigned long long*>(maximum);
  const auto bits = bits_as<unsigned long long>(value);
#ifdef __CUDA_ARCH__
  if (bits > *target) atomicMax(target, bits);
#else
  auto seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (bits > seen &&
         !__atomic_compare_exchange_n(target, &seen, bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

}  // namespace trefoil
