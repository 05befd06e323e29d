#include "device/instantiate.h"
#include "solvers/multigrid/galerkin_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(multigrid::CoarsenFine<0>);
TREFOIL_KERNEL(multigrid::CoarsenFine<1>);
TREFOIL_KERNEL(multigrid::CoarsenFine<2>);
TREFOIL_KERNEL(multigrid::CoarsenFine<3>);
TREFOIL_KERNEL(multigrid::CoarsenFine<multigrid::diagonal_term>);
TREFOIL_KERNEL(multigrid::ApplyTermToBasis);
TREFOIL_KERNEL(multigrid::ProjectProduct);

}  // namespace trefoil
