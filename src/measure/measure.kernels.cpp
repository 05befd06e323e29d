#include "measure/monitor_kernels.h"
#include "platform/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(LineProducts);
TREFOIL_KERNEL(SliceBilinears);

}  // namespace trefoil
