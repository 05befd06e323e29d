#include "device/instantiate.h"
#include "lattice/deep_halo_kernel.h"
#include "lattice/linear_algebra_kernels.h"
#include "lattice/reorder.h"

namespace trefoil {

TREFOIL_KERNEL(CopySlabs);
TREFOIL_KERNEL(ReorderSites);
TREFOIL_KERNEL(Combine);
TREFOIL_KERNEL(Convert<Precision::full, Precision::full>);
TREFOIL_KERNEL(Convert<Precision::full, Precision::single>);
TREFOIL_KERNEL(Convert<Precision::full, Precision::half>);
TREFOIL_KERNEL(Convert<Precision::single, Precision::full>);
TREFOIL_KERNEL(Convert<Precision::half, Precision::full>);
TREFOIL_KERNEL(Convert<Precision::half, Precision::single>);
TREFOIL_KERNEL(Convert<Precision::single, Precision::half>);
TREFOIL_KERNEL(Convert<Precision::half, Precision::half>);
TREFOIL_KERNEL(Convert<Precision::single, Precision::single>);
TREFOIL_KERNEL(SwapFlavours);
TREFOIL_KERNEL(Dot);
TREFOIL_KERNEL(PeakNorm);

}  // namespace trefoil
