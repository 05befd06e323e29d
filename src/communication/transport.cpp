#include "communication/transport.h"

#include "base/errors.h"

namespace trefoil {

TransportPlan plan_transports(TransportChoice choice, bool uses_gpu,
                              std::optional<bool> mpi_takes_gpu_memory) {
  switch (choice) {
    case TransportChoice::peer:
      return {.tries_peers = true, .needs_peers = true, .otherwise = Transport::staged};
    case TransportChoice::staged:
      return {.otherwise = Transport::staged};
    case TransportChoice::device:
      if (uses_gpu && !mpi_takes_gpu_memory.value_or(true)) {
        throw InputError("--transport device: this MPI says that it is not CUDA-aware");
      }
      return {.otherwise = Transport::device};
    case TransportChoice::automatic:
      break;
  }
  const bool direct = !uses_gpu || mpi_takes_gpu_memory.value_or(false);
  return {.tries_peers = uses_gpu, .otherwise = direct ? Transport::device : Transport::staged};
}

}  // namespace trefoil
