#include "platform/backend.h"

#include <fmt/core.h>
#include <omp.h>
#include <unistd.h>

#include "platform/errors.h"
#include "platform/gpu.h"
#include "platform/log.h"
#include "platform/ranks.h"

namespace trefoil {
namespace {

bool gpu_in_use = false;
std::string gpu_name;

}  // namespace

void start_backend(const BackendOptions& options) {
  std::string reason = "this build has no CUDA back end";
  gpu_in_use = false;
  if constexpr (gpu::built) {
    if (options.choice != BackendChoice::cpu) {
      const int devices = gpu::device_count(reason);
      gpu_in_use = devices > 0;
      if (gpu_in_use) gpu_name = gpu::open(ranks::rank() % devices);
    }
  }
  if (!gpu_in_use && options.choice == BackendChoice::cuda) throw DeviceError("no usable GPU: " + reason);
  if (!gpu_in_use && options.choice == BackendChoice::automatic && gpu::built) {
    log::warning("NO USABLE GPU ({}): RUNNING ON THE CPU. --backend cuda makes this an error", reason);
  }
  log::info("back end: {}", backend_description());
}

bool on_gpu() { return gpu_in_use; }

std::string backend_description() {
  return gpu_in_use ? "cuda: " + gpu_name : fmt::format("cpu: {} threads", omp_get_max_threads());
}

std::size_t free_memory() {
  if constexpr (gpu::built) {
    if (gpu_in_use) return gpu::free_memory();
  }
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGE_SIZE));
}

void synchronise() {
  if constexpr (gpu::built) {
    if (gpu_in_use) gpu::synchronise();
  }
}

}  // namespace trefoil
