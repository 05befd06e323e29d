// Proves and times a pair of routes before a job trusts them.
#pragma once

#include "communication/routes.h"

namespace trefoil {

// Seconds on the slowest rank, and bytes a second that a rank sends.
struct RouteTimes {
  double small_exchange;
  double large_exchange;
  double bandwidth;
  double sum;

  // For a stencil on the fine level and one on a coarse level, with a sum.
  double cost() const { return large_exchange + small_exchange + sum; }
};

// Collective. Sends known bits through exchanges, sums and gathers, directly and as replayed graphs. If a bit
// is wrong, or a stage takes more than `seconds`, the carriers are abandoned and all ranks throw a
// DeviceError.
RouteTimes try_routes(const Routes& routes, double seconds);

}  // namespace trefoil
