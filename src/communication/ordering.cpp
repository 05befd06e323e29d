#include "communication/ordering.h"

#include "communication/ranks.h"
#include "device/launch.h"
#include "device/launch_tuning.h"

namespace trefoil {

void Repeated::operator()() {
  if constexpr (gpu::built) {
    // Between ranks the host carries halos and sums, which a graph cannot do.
    if (on_gpu() && ranks::count() == 1) {
      if (!warm_) {
        const auto trials = gpu::tuning_trials();
        body_();
        warm_ = gpu::tuning_trials() == trials;
        return;
      }
      if (!graph_) graph_ = gpu::record(body_);
      return graph_();
    }
  }
  body_();
}

void overlap(const std::function<void()>& send, const std::function<void()>& interior,
             const std::function<void()>& receive) {
  if constexpr (gpu::built) {
    if (on_gpu()) {
      send();
      gpu::fork();
      interior();
      if (ranks::count() > 1) {
        static const std::string name = "halos not hidden by the interior";
        gpu::charge_to(profile::leaf(name, profile::Category::communication));
      }
      gpu::use_side_stream(true);
      receive();
      gpu::use_side_stream(false);
      gpu::join();
      return;
    }
  }
  send();
  interior();
  receive();
}

}  // namespace trefoil
