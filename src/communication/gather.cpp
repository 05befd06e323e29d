#include "communication/gather.h"

#include "communication/routes.h"
#include "device/memory.h"

namespace trefoil {

void all_gather_on_device(void* all, const void* mine, std::size_t bytes) {
  if (const auto& carrier = job_routes().far) {
    return carrier->gather(static_cast<std::byte*>(all), static_cast<const std::byte*>(mine), bytes);
  }
  copy_on_device(all, mine, bytes);
}

}  // namespace trefoil
