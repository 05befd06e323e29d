// What an input asks of the ranks of a job.
#pragma once

#include <cstddef>

#include "config/input.h"

namespace trefoil {

// The block that local extents should be multiples of. That is the largest multigrid aggregate, if the input
// uses multigrid and leaves the grid open, and if some grid of so many ranks fits it.
Extents block_to_fit(const Input& input, int ranks);

// Peak device memory of one rank, in bytes, for the trajectories and the monitors' solves.
std::size_t estimate_memory(const Input& input, const Partition& partition);

// The same less the fixed share of the GPU's runtime. It is a rough guide on the CPU too.
std::size_t estimate_field_memory(const Input& input, const Partition& partition);

}  // namespace trefoil
