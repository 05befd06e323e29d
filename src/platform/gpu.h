// The CUDA runtime as the rest of this layer sees it. Defined only if `built`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "platform/placement.h"

namespace trefoil::gpu {

constexpr bool built = TREFOIL_CUDA != 0;

// By ordinal. Empty without a driver or a device; `reason` then says why.
std::vector<DeviceId> visible_devices(std::string& reason);
// Makes the streams and the pool on this device. Returns its name.
std::string open(int index);

std::size_t free_memory();
// With the runtime's own share.
std::int64_t peak_memory();
void* allocate(std::size_t bytes);  // null if there is no room
void release(void* data) noexcept;
void clear(void* data, std::size_t bytes);
void copy(void* to, const void* from, std::size_t bytes);
void upload(void* to, const void* host, std::size_t bytes);
void download(void* host, const void* from, std::size_t bytes);
void synchronise();

// A second, more urgent stream.
void fork();
void use_side_stream(bool side) noexcept;
bool on_side_stream();
void join();

// Records the launches of `body` without running them; the result runs them.
std::function<void()> record(const std::function<void()>& body);

// Kernels time themselves on the device's clock, into a slot for each node of the profile.
struct SlotTotal {
  std::int64_t nanoseconds;
  std::int64_t calls;
};
std::vector<SlotTotal> slot_totals(int count);
// Charges the device's time to `slot` until the next kernel starts.
void charge_to(int slot);

void push_range(const char* name);
void pop_range();

}  // namespace trefoil::gpu
