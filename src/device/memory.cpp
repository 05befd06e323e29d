#include "device/memory.h"

#include <fmt/core.h>

#include <cstring>
#include <new>

#include "base/errors.h"
#include "device/backend.h"
#include "device/gpu.h"
#include "profile/tree.h"

namespace trefoil {
namespace {

constexpr std::align_val_t cache_line{64};

std::int64_t live_bytes = 0;

}  // namespace

Buffer::Buffer(std::size_t bytes) : bytes_(bytes), on_gpu_(on_gpu()) {
  if (bytes == 0) return;
  if constexpr (gpu::built) {
    if (on_gpu_) data_ = gpu::allocate(bytes);
  }
  if (!on_gpu_) data_ = ::operator new(bytes, cache_line, std::nothrow);
  if (data_ == nullptr) {
    throw DeviceError(
        fmt::format("out of memory: {} MiB more asked for, {} MiB in use", bytes >> 20, live_bytes >> 20));
  }
  live_bytes += static_cast<std::int64_t>(bytes);
  profile::note_field_bytes(live_bytes);
}

Buffer::~Buffer() {
  if (data_ == nullptr) return;
  live_bytes -= static_cast<std::int64_t>(bytes_);
  if constexpr (gpu::built) {
    if (on_gpu_) gpu::release(data_);
  }
  if (!on_gpu_) ::operator delete(data_, cache_line);
}

void Buffer::clear() {
  if (bytes_ == 0) return;
  if constexpr (gpu::built) {
    if (on_gpu_) return gpu::clear(data_, bytes_);
  }
  std::memset(data_, 0, bytes_);
}

void Buffer::copy_from(const Buffer& source, std::size_t first_byte) {
  if (bytes_ == 0) return;
  if constexpr (gpu::built) {
    if (on_gpu_) return gpu::copy(data_, source.data() + first_byte, bytes_);
  }
  std::memcpy(data_, source.data() + first_byte, bytes_);
}

void upload(void* device, const void* host, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu::upload(device, host, bytes);
  }
  std::memcpy(device, host, bytes);
}

void download(void* host, const void* device, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu::download(host, device, bytes);
  }
  profile::add_wait();
  std::memcpy(host, device, bytes);
}

void copy_on_device(void* to, const void* from, std::size_t bytes) {
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu::copy(to, from, bytes);
  }
  std::memcpy(to, from, bytes);
}

}  // namespace trefoil
