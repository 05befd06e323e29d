#include "communication/gather.h"

#include <cstring>

#include "communication/ranks.h"
#include "device/backend.h"
#include "device/gpu.h"
#include "device/memory.h"

namespace trefoil {

void all_gather_on_device(void* all, const void* mine, std::size_t bytes) {
  if (ranks::count() > 1) {
    const auto gathered = ranks::all_gather_bytes(downloaded(static_cast<const std::byte*>(mine), bytes));
    return upload(all, gathered.data(), gathered.size());
  }
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu::copy(all, mine, bytes);
  }
  std::memcpy(all, mine, bytes);
}

}  // namespace trefoil
