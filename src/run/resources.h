// What an input asks of the ranks of a job.
#pragma once

#include <cstddef>

#include "config/input.h"

namespace trefoil {

// The block that local extents should be multiples of. That is the largest multigrid aggregate, if the input
// uses multigrid and leaves the grid open, and if some grid of so many ranks fits it.
Extents block_to_fit(const Input& input, int ranks);

// What a GPU's runtime and the kernels' code take besides the fields.
constexpr std::size_t runtime_allowance = std::size_t{640} << 20;

// The peak of one rank's fields, in bytes. `gpu` is the back end, whose precisions and solvers are not the
// CPU's.
std::size_t estimate_field_memory(const Input& input, const Partition& partition, bool gpu);

}  // namespace trefoil
