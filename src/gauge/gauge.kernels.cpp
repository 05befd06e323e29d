#include "device/instantiate.h"
#include "gauge/action_kernels.h"
#include "gauge/flow_kernels.h"
#include "gauge/update_kernels.h"

namespace trefoil {

TREFOIL_KERNEL(ResetLinks);
TREFOIL_KERNEL(Drift);
TREFOIL_KERNEL(Kick);
TREFOIL_KERNEL(AlgebraSquares);
TREFOIL_KERNEL(LinkDistance);
TREFOIL_KERNEL(PlaneLoops);
TREFOIL_KERNEL(GaugeKick<false, LinkView>);
TREFOIL_KERNEL(GaugeKick<false, ProjectedLinks>);
TREFOIL_KERNEL(GaugeKick<true, LinkView>);
TREFOIL_KERNEL(GaugeKick<true, ProjectedLinks>);
TREFOIL_KERNEL(FlowStage);
TREFOIL_KERNEL(CloverDensities);

}  // namespace trefoil
