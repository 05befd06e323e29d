// Launch shapes, tuned for each device, kernel and item count.
//
// The shape changes no bit of a result, so the trials are the kernel's first real launches. The winners are
// kept in $XDG_CACHE_HOME/trefoil, or ~/.cache/trefoil.
#pragma once

#include <cstdint>
#include <string>

namespace trefoil::gpu {

constexpr int largest_block = 128;

struct Tuning;

// Lives around one launch.
class LaunchShape {
 public:
  LaunchShape(const std::string& kernel, int count, bool tuned);
  ~LaunchShape();
  LaunchShape(const LaunchShape&) = delete;
  LaunchShape& operator=(const LaunchShape&) = delete;

  int threads() const { return threads_; }
  // Launches alternate in direction, so that each starts on the data that the last one left in the cache.
  bool backwards() const { return backwards_; }

 private:
  int threads_ = largest_block;
  bool backwards_ = false;
  Tuning* trial_ = nullptr;
};

// The number of launches that have been trials.
std::int64_t tuning_trials();

}  // namespace trefoil::gpu
