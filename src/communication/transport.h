// How a face travels to another rank.
#pragma once

#include <optional>

namespace trefoil {

enum class TransportChoice { automatic, peer, device, staged };

enum class Transport {
  peer,    // the pack kernel writes into the neighbour's memory
  device,  // MPI is handed the back end's memory
  staged,  // MPI is handed copies in pinned host memory
};

struct TransportPlan {
  bool tries_peers = false;  // for neighbours on the same node
  bool needs_peers = false;
  Transport otherwise = Transport::device;
};

// `mpi_takes_gpu_memory` is empty if MPI cannot say. Throws an InputError for a choice that would crash MPI.
TransportPlan plan_transports(TransportChoice choice, bool uses_gpu,
                              std::optional<bool> mpi_takes_gpu_memory);

// The plan that start_backend made.
const TransportPlan& transport_plan();

}  // namespace trefoil
