#include "dirac/schur_kernels.h"
#include "platform/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(PackFaces<Precision::half>);
TREFOIL_SCHUR_KERNELS(Precision::half, 1);
TREFOIL_SCHUR_KERNELS(Precision::half, 2);

}  // namespace trefoil
