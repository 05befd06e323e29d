// Where the ranks of a job sit, and which GPU each takes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "device/gpu.h"

namespace trefoil {

// "GPU-1a2b3c4d", as nvidia-smi -L starts it.
std::string short_name(const DeviceId& id);

struct Seat {
  std::string host;
  std::vector<DeviceId> visible;  // by the rank's own CUDA ordinals
};

// Collective: the job's one all-gather of hosts and devices. The result is by rank.
const std::vector<Seat>& gather_seats(std::span<const DeviceId> visible);

// What gather_seats found. Collective if that has not run, and then without devices.
const std::vector<Seat>& job_seats();

// For each rank, the number of its node. Nodes are in the order of their first ranks.
std::vector<int> node_numbers(std::span<const Seat> seats);

// The length of the run of ranks that share the first rank's host.
int ranks_per_node(std::span<const Seat> seats);

// For each rank, the ordinal of its GPU. Where all see all, the n-th rank of a node takes its n-th GPU, which
// is what binding scripts assume. Throws an InputError if two ranks must share and may not, and a DeviceError
// if a rank sees no GPU.
std::vector<int> assign_devices(std::span<const Seat> seats, bool share_gpu);

// One line per node: its ranks and, unless `ordinals` is empty, their GPUs.
std::vector<std::string> describe_placement(std::span<const Seat> seats, std::span<const int> ordinals);

}  // namespace trefoil
