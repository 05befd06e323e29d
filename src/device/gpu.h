// The CUDA runtime as this layer and the next see it. Defined only if `built`.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace trefoil {
// A GPU's UUID. Unlike its ordinal, it is the same in every process.
using DeviceId = std::array<std::uint8_t, 16>;
}  // namespace trefoil

namespace trefoil::gpu {

constexpr bool built = TREFOIL_CUDA != 0;

// By ordinal. Empty without a driver or a device; `reason` then says why.
std::vector<DeviceId> visible_devices(std::string& reason);
// Makes the streams and the pool on this device. Returns its name.
std::string open(int index);
void use_on_this_thread() noexcept;

std::size_t free_memory();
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
bool is_recording();

// Charges the device's time to `slot` until the next kernel starts.
void charge_to(int slot);

void push_range(const char* name);
void pop_range();

}  // namespace trefoil::gpu
