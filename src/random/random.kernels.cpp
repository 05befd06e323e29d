#include "device/instantiate.h"
#include "random/noise_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(SerialLines);
TREFOIL_KERNEL(GaussianQuarks);
TREFOIL_KERNEL(GaussianMomenta);
TREFOIL_KERNEL(HotLinks);
TREFOIL_KERNEL(WallNoise);

}  // namespace trefoil
