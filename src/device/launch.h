// Running kernels.
//
// A kernel is a small, trivially copyable functor over the items 0 .. count - 1, usually sites:
//
//   struct Scale {
//     static std::string name() { return "scale"; }
//     Cost cost() const { return {.bytes = 16, .flops = 1}; }           // for one item
//     TREFOIL_INLINE void operator()(int item) const { values[item] *= factor; }
//     double* values;
//     double factor;
//   };
//
// It may return Terms<N>, its contribution to N exact global sums. Optional members:
//
//   TREFOIL_INLINE bool skipped() const;     true makes the whole launch do nothing
//   static constexpr int registers = 128;    a cap for one GPU thread; also has the launch shape tuned
//
// A kernel that a CPU should run on several items at once (lattice/lanes.h) has, in place of operator():
//
//   static constexpr int lanes, sums;
//   void in_lanes(int first_item, int items, const Sink& sink) const;    calls sink(Terms) for each item
//
// One *.kernels.cpp file includes device/instantiate.h and says TREFOIL_KERNEL(Scale). Only that file is
// compiled for each back end; any host code may launch the kernel.
#pragma once

#include <array>
#include <string>
#include <type_traits>

#include "device/backend.h"
#include "device/exact_sum.h"
#include "device/gpu.h"
#include "device/portable.h"
#include "profile/tree.h"

namespace trefoil {

// With each neighbour coming from memory once.
struct Cost {
  double bytes = 0;
  double flops = 0;
};

template <std::size_t N>
using Terms = std::array<double, N>;

namespace detail {

template <class Kernel>
concept HasLanes = Kernel::lanes >
0;

template <class Kernel>
constexpr int sum_count() {
  if constexpr (HasLanes<Kernel>) {
    return Kernel::sums;
  } else if constexpr (std::is_void_v<std::invoke_result_t<const Kernel&, int>>) {
    return 0;
  } else {
    return std::tuple_size_v<std::invoke_result_t<const Kernel&, int>>;
  }
}

template <class Kernel, class Sink>
TREFOIL_INLINE void run_items(const Kernel& kernel, int first, [[maybe_unused]] int items,
                              [[maybe_unused]] const Sink& sink) {
  if constexpr (HasLanes<Kernel>) {
    kernel.in_lanes(first, items, sink);
  } else if constexpr (sum_count<Kernel>() == 0) {
    kernel(first);
  } else {
    sink(kernel(first));
  }
}

template <class Kernel>
const std::string& name_of() {
  static const std::string name = Kernel::name();
  return name;
}

template <class Kernel>
void run_on_cpu(const Kernel& kernel, int count, std::int64_t* sums);
template <class Kernel>
void run_on_gpu(const Kernel& kernel, int count, std::int64_t* sums, int slot);
template <class Step>
void finish_on_gpu(const Step& step, std::int64_t* sums, int slot);

}  // namespace detail

// Adds the kernel's terms, if it has any, to the slots of a Sums (communication/sums.h) from `sums` on.
template <class Kernel>
void launch(const Kernel& kernel, int count, std::int64_t* sums = nullptr) {
  if (count == 0) return;
  const Cost cost = kernel.cost();
  const int slot = profile::leaf(detail::name_of<Kernel>(), profile::Category::compute);
  profile::add_cost(slot, cost.bytes * count, cost.flops * count);
  if constexpr (gpu::built) {
    if (on_gpu()) return detail::run_on_gpu(kernel, count, sums, slot);
  }
  const double start = profile::now();
  detail::run_on_cpu(kernel, count, sums);
  profile::add_call(slot, profile::now() - start);
}

}  // namespace trefoil
