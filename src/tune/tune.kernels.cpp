#include "device/instantiate.h"
#include "tune/power_kernel.h"

namespace trefoil {

TREFOIL_KERNEL(tune::PowerDifferences);

}  // namespace trefoil
