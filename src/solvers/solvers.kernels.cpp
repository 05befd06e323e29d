#include "device/instantiate.h"
#include "solvers/cg_kernels.h"
#include "solvers/lanczos_kernels.h"

namespace trefoil {

#define TREFOIL_SOLVER_KERNELS(precision)   \
  TREFOIL_KERNEL(Recombine<precision>);     \
  TREFOIL_KERNEL(AddDirections<precision>); \
  TREFOIL_KERNEL(UpdateFollowers<precision>)

TREFOIL_SOLVER_KERNELS(Precision::full);
TREFOIL_SOLVER_KERNELS(Precision::single);
TREFOIL_SOLVER_KERNELS(Precision::half);
TREFOIL_STEP(StepLength);
TREFOIL_STEP(NextDirection);
TREFOIL_STEP(LanczosPivot);
TREFOIL_STEP(LanczosNorm);

}  // namespace trefoil
