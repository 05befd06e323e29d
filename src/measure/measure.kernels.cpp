#include "device/instantiate.h"
#include "measure/monitor_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(LineProducts);
TREFOIL_KERNEL(SliceBilinears);

}  // namespace trefoil
