#include "device/instantiate.h"
#include "measure/low_modes_kernel.h"

namespace trefoil {

TREFOIL_KERNEL(ChebyshevSource);

}  // namespace trefoil
