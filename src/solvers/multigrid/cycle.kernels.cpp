#include "device/instantiate.h"
#include "solvers/multigrid/coarse_kernels.h"
#include "solvers/multigrid/direct_kernels.h"
#include "solvers/multigrid/gcr_kernels.h"
#include "solvers/multigrid/grid_kernel.h"
#include "solvers/multigrid/noise_kernel.h"
#include "solvers/multigrid/transfer_kernels.h"

namespace trefoil {

#define TREFOIL_BATCH_KERNELS(width)                    \
  TREFOIL_KERNEL(multigrid::SumOverPart<width, false>); \
  TREFOIL_KERNEL(multigrid::Prolong<width>);            \
  TREFOIL_KERNEL(multigrid::CoarseHop<width>);          \
  TREFOIL_KERNEL(multigrid::MultiplySites<width>);      \
  TREFOIL_KERNEL(multigrid::PartialProducts<width>)

TREFOIL_BATCH_KERNELS(1);
TREFOIL_BATCH_KERNELS(2);
TREFOIL_BATCH_KERNELS(3);
TREFOIL_BATCH_KERNELS(4);
TREFOIL_KERNEL(multigrid::Overlaps);
TREFOIL_KERNEL(multigrid::TotalsOfSums);
TREFOIL_KERNEL(multigrid::GcrScalars);
TREFOIL_KERNEL(multigrid::GcrUpdate);
TREFOIL_KERNEL(multigrid::GcrFactors);
TREFOIL_KERNEL(multigrid::LinearCombination);
TREFOIL_KERNEL(multigrid::AddFineDirections);
TREFOIL_KERNEL(multigrid::NullVectorNoise);
TREFOIL_KERNEL(multigrid::CopyFaceRows);
TREFOIL_KERNEL(multigrid::SumOverPart<1, true>);
TREFOIL_KERNEL(multigrid::SumOfParts);
TREFOIL_KERNEL(multigrid::StoreColumn);
TREFOIL_KERNEL(multigrid::ReflectLinks);
TREFOIL_KERNEL(multigrid::MixMatrices);
TREFOIL_KERNEL(multigrid::ReflectMatrices);
TREFOIL_KERNEL(multigrid::CopyPivots);
TREFOIL_KERNEL(multigrid::Eliminate);
TREFOIL_KERNEL(multigrid::CopyPivotBlock);
TREFOIL_KERNEL(multigrid::DivideByPivotBlock);
TREFOIL_KERNEL(multigrid::EliminateWide);
TREFOIL_KERNEL(multigrid::PickRows);
TREFOIL_KERNEL(multigrid::DivideEvenHops);
TREFOIL_KERNEL(multigrid::AssembleSchur);
TREFOIL_KERNEL(multigrid::SumOfProducts);

}  // namespace trefoil
