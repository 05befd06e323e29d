#include "dirac/schur_kernels.h"
#include "platform/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(PackFaces<Precision::single>);
TREFOIL_SCHUR_KERNELS(Precision::single, 1);
TREFOIL_SCHUR_KERNELS(Precision::single, 2);

}  // namespace trefoil
