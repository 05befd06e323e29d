#include "communication/peer_launch.h"
#include "communication/sum_words_kernel.h"
#include "device/instantiate.h"

namespace trefoil {

TREFOIL_KERNEL(MoveSumWords);
TREFOIL_AMONG_PEERS(peer::Exchange);
TREFOIL_AMONG_PEERS(peer::Sum);

}  // namespace trefoil
