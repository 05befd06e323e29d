#include "dirac/schur_kernels.h"
#include "platform/instantiate.h"

namespace trefoil {

TREFOIL_SCHUR_KERNELS(Precision::single);

}  // namespace trefoil
