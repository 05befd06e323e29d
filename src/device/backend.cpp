#include "device/backend.h"

#include <fmt/core.h>
#include <omp.h>
#include <unistd.h>

#include <atomic>

#include "device/gpu.h"
#include "profile/tree.h"

namespace trefoil {
namespace {

std::atomic<bool> gpu_in_use = false;
std::string gpu_name;
std::size_t processes_on_host = 1;

}  // namespace

void use_gpu([[maybe_unused]] int ordinal) {
  if constexpr (gpu::built) gpu_name = gpu::open(ordinal);
  gpu_in_use = gpu::built;
}

void use_backend_on_this_thread() {
  if constexpr (gpu::built) {
    if (gpu_in_use) gpu::use_on_this_thread();
  }
}

void share_host(std::size_t processes) { processes_on_host = processes; }

bool on_gpu() { return gpu_in_use; }

std::string backend_description() {
  const int threads = omp_get_max_threads();
  return gpu_in_use ? "cuda: " + gpu_name : fmt::format("cpu: {} thread{}", threads, threads == 1 ? "" : "s");
}

std::size_t free_memory() {
  if constexpr (gpu::built) {
    if (gpu_in_use) return gpu::free_memory();
  }
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE)) / processes_on_host;
}

void synchronise() {
  if constexpr (gpu::built) {
    if (gpu_in_use) return gpu::synchronise();
  }
  profile::add_wait();
}

}  // namespace trefoil
