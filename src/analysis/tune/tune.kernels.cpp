#include "analysis/tune/power_kernel.h"
#include "platform/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(tune::PowerDifferences);

}  // namespace trefoil
