#include "communication/ordering.h"

#include "communication/ranks.h"
#include "communication/routes.h"
#include "device/launch.h"
#include "device/launch_tuning.h"

namespace trefoil {
namespace {

[[maybe_unused]] void on_side_stream(const std::function<void()>& work) {
  if constexpr (gpu::built) {
    gpu::use_side_stream(true);
    try {
      work();
    } catch (...) {
      gpu::use_side_stream(false);
      throw;
    }
    gpu::use_side_stream(false);
  }
}

// This takes a launch, which would cost more than the peers of one node wait.
[[maybe_unused]] void charge_wait_for_halos() {
  if constexpr (gpu::built) {
    const auto& far = job_routes().far;
    if (!far || far->transport() == Transport::peer) return;
    static const std::string name = "halos not hidden by the interior";
    gpu::charge_to(profile::leaf(name, profile::Category::communication));
  }
}

}  // namespace

void Repeated::operator()() {
  if constexpr (gpu::built) {
    if (on_gpu() && job_routes().work_in_stream() && !gpu::is_recording()) {
      if (!warm_) {
        const auto trials = gpu::tuning_trials();
        body_();
        warm_ = ranks::max(gpu::tuning_trials() == trials ? 0 : 1) == 0;  // NCCL needs all to record at once
        return;
      }
      if (!graph_) graph_ = gpu::record(body_);
      return graph_();
    }
  }
  body_();
}

void overlap(const std::function<void()>& interior, const std::function<void()>& receive) {
  if constexpr (gpu::built) {
    if (on_gpu()) {
      gpu::fork();
      interior();
      charge_wait_for_halos();
      on_side_stream(receive);
      gpu::join();
      return;
    }
  }
  interior();
  receive();
}

}  // namespace trefoil
