#include "device/instantiate.h"
#include "solvers/multigrid/coarse_kernels.h"
#include "solvers/multigrid/gcr_kernels.h"
#include "solvers/multigrid/grid_kernel.h"
#include "solvers/multigrid/matrix_kernels.h"
#include "solvers/multigrid/noise_kernel.h"
#include "solvers/multigrid/transfer_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(Overlaps);
TREFOIL_KERNEL(LinearCombination);
TREFOIL_KERNEL(multigrid::NullVectorNoise);
TREFOIL_KERNEL(multigrid::CopyFaceRows);
TREFOIL_KERNEL(multigrid::SumOverPart<false>);
TREFOIL_KERNEL(multigrid::SumOverPart<true>);
TREFOIL_KERNEL(multigrid::SumOfParts);
TREFOIL_KERNEL(multigrid::Prolong);
TREFOIL_KERNEL(multigrid::StoreColumn);
TREFOIL_KERNEL(multigrid::CoarseHop);
TREFOIL_KERNEL(multigrid::ReflectLinks);
TREFOIL_KERNEL(multigrid::AssembleDense);
TREFOIL_KERNEL(multigrid::MixMatrices);
TREFOIL_KERNEL(multigrid::CopyPivots);
TREFOIL_KERNEL(multigrid::Eliminate);
TREFOIL_KERNEL(multigrid::MultiplyMatrices);
TREFOIL_KERNEL(multigrid::SumOfProducts);

}  // namespace trefoil
