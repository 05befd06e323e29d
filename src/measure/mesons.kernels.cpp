#include "device/instantiate.h"
#include "measure/meson_kernels.h"
#include "measure/smearing_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(UnitComponent);
TREFOIL_KERNEL(SetFlavour);
TREFOIL_KERNEL(SliceOverlaps);
TREFOIL_KERNEL(ApeStep);
TREFOIL_KERNEL(CopyExtended);
TREFOIL_KERNEL(GaussianStep);

}  // namespace trefoil
