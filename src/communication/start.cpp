#include "communication/start.h"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <thread>

#include "base/errors.h"
#include "base/log.h"
#include "communication/messages.h"
#include "communication/placement.h"
#include "communication/ranks.h"
#include "device/backend.h"
#include "device/gpu.h"

namespace trefoil {
namespace {

// Ranks that no launcher has pinned would each start a thread on every core of their node. Threads with
// little to do mostly spin, which on a busy machine slows a run many times over.
void choose_thread_count(std::optional<std::int64_t> sites, std::size_t ranks_on_node) {
  constexpr std::int64_t least_sites_per_thread = 256;
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return;
  auto threads = static_cast<std::int64_t>(std::thread::hardware_concurrency() / ranks_on_node);
  if (sites) threads = std::min(threads, *sites / ranks::count() / least_sites_per_thread);
  omp_set_num_threads(static_cast<int>(std::clamp<std::int64_t>(threads, 1, omp_get_max_threads())));
}

void warn_of_unjoined_tasks() {
  const char* tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (ranks::count() > 1 || tasks == nullptr || std::string_view(tasks) == "1") return;
  log::warning("srun started {} tasks, but MPI has not joined them: each works alone. {}", tasks,
               TREFOIL_MPI != 0 ? "Try srun --mpi=pmix" : "This build has no MPI");
}

}  // namespace

void start_backend(const BackendOptions& options) {
  std::string reason = "this build has no CUDA back end";
  std::vector<DeviceId> visible;
  if constexpr (gpu::built) {
    if (options.choice != BackendChoice::cpu) visible = gpu::visible_devices(reason);
  }
  // If any rank has a GPU, all must.
  const std::vector<Seat>& seats = gather_seats(visible);
  const bool any_gpu = std::ranges::any_of(seats, [](const Seat& seat) { return !seat.visible.empty(); });
  if (!any_gpu && options.choice == BackendChoice::cuda) throw DeviceError("no usable GPU: " + reason);
  if (!any_gpu && options.choice == BackendChoice::automatic && gpu::built) {
    log::warning("NO USABLE GPU ({}): RUNNING ON THE CPU. --backend cuda makes this an error", reason);
  }
  const std::vector<int> ordinals = any_gpu ? assign_devices(seats, options.share_gpu) : std::vector<int>();
  if (any_gpu) use_gpu(ordinals[ranks::rank()]);
  const std::size_t ranks_on_node = std::ranges::count(seats, seats[ranks::rank()].host, &Seat::host);
  share_host(ranks_on_node);
  choose_thread_count(options.sites, ranks_on_node);

  log::info("back end: {}", backend_description());
  if (any_gpu || ranks::count() > 1) {
    for (const std::string& line : describe_placement(seats, ordinals)) log::info("node {}", line);
  }
  warn_of_unjoined_tasks();

  set_job_routes({});
  if (ranks::count() == 1 && !options.through_self) return;
  const bool asks_mpi = any_gpu && ranks::count() > 1;
  set_job_routes(
      find_routes(options.transport, {any_gpu, options.share_gpu && ranks::count() > 1, built_with_nccl,
                                      asks_mpi ? mpi_takes_gpu_memory() : std::nullopt}));
}

}  // namespace trefoil
