#include "dirac/schur_kernels.h"
#include "platform/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(PackFaces<Precision::full>);
TREFOIL_SCHUR_KERNELS(Precision::full, 1);
TREFOIL_SCHUR_KERNELS(Precision::full, 2);

}  // namespace trefoil
