#include "device/instantiate.h"
#include "dirac/schur_kernels.h"

namespace trefoil {

TREFOIL_SCHUR_KERNELS(Precision::half);
TREFOIL_KERNEL(UnpackFaces);

}  // namespace trefoil
