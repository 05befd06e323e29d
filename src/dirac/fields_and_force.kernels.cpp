#include "device/instantiate.h"
#include "dirac/dirac_fields_kernels.h"
#include "dirac/fermion_force_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(BuildHopLinks);
TREFOIL_KERNEL(BuildClover);
TREFOIL_KERNEL(RoundTiles<Precision::single>);
TREFOIL_KERNEL(RoundTiles<Precision::half>);
TREFOIL_KERNEL(HoppingForce);
TREFOIL_KERNEL(InsertBilinear);
TREFOIL_KERNEL(InsertInverse);
TREFOIL_KERNEL(LogDeterminant);
TREFOIL_KERNEL(CloverLeafForce);

}  // namespace trefoil
