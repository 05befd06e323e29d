#include "platform/instantiate.h"
#include "solvers/cg_kernels.h"
#include "solvers/lanczos_kernels.h"

namespace trefoil {

#define TREFOIL_CG_KERNELS(precision)   \
  TREFOIL_KERNEL(Recombine<precision>); \
  TREFOIL_KERNEL(AddDirections<precision>)

TREFOIL_CG_KERNELS(Precision::full);
TREFOIL_CG_KERNELS(Precision::single);
TREFOIL_CG_KERNELS(Precision::half);
TREFOIL_STEP(StepLength);
TREFOIL_STEP(NextDirection);

TREFOIL_KERNEL(UpdateFollowers<Precision::full>);
TREFOIL_KERNEL(UpdateFollowers<Precision::single>);
TREFOIL_STEP(LanczosPivot);
TREFOIL_STEP(LanczosNorm);

}  // namespace trefoil
