#include "device/instantiate.h"
#include "dirac/schur_kernels.h"

namespace trefoil {

TREFOIL_SCHUR_KERNELS(Precision::single);

}  // namespace trefoil
