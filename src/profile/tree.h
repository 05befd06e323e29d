// How the back ends feed the profile.
#pragma once

#include <cstddef>
#include <string>

#include "profile/profile.h"

namespace trefoil::profile {

constexpr int max_nodes = 16384;

// The node of this name under the current scope. `name` must be a static: it is matched by address first.
int leaf(const std::string& name, Category category);
void add_call(int node, double seconds);
void add_transfer(Category direction, std::size_t bytes, double seconds);

// The host has waited for the device. The CPU back end counts where a GPU's host would.
void add_wait();

// What one launch of a kernel has declared.
void add_cost(int node, double bytes, double flops);

// What all fields hold now. The profile keeps the peak.
void note_field_bytes(std::int64_t bytes);

// Kernels time themselves on the device's clock, into a slot for each node of the profile.
struct SlotTotal {
  std::int64_t nanoseconds;
  std::int64_t calls;
};

// A GPU, which runs behind the host.
struct Device {
  void (*wait)();
  void (*push_range)(const char* name);  // of NVTX
  void (*pop_range)();
  std::vector<SlotTotal> (*slot_totals)(int count);
  std::int64_t (*peak_memory)();  // with the runtime's own share
};
void watch(const Device& device);  // which must be a static

}  // namespace trefoil::profile
