// Proves and times a pair of routes before a job trusts them.
#pragma once

#include "communication/routes.h"

namespace trefoil {

// Collective. Sends known bits through exchanges, sums and gathers, directly and as replayed graphs. If a bit
// is wrong, or a stage takes more than `seconds`, the carriers are abandoned and all ranks throw a
// DeviceError.
RouteTimes try_routes(const Routes& routes, double seconds);

}  // namespace trefoil
