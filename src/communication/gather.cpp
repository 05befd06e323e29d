#include "communication/gather.h"

#include <cstring>

#include "communication/routes.h"
#include "device/backend.h"
#include "device/gpu.h"

namespace trefoil {

void all_gather_on_device(void* all, const void* mine, std::size_t bytes) {
  if (const auto& carrier = job_routes().far) {
    return carrier->gather(static_cast<std::byte*>(all), static_cast<const std::byte*>(mine), bytes);
  }
  if constexpr (gpu::built) {
    if (on_gpu()) return gpu::copy(all, mine, bytes);
  }
  std::memcpy(all, mine, bytes);
}

}  // namespace trefoil
