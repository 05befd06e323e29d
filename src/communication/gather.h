// Every rank's part of a small vector, to all ranks.
#pragma once

#include <cstddef>

namespace trefoil {

// Collective. Puts the `bytes` at `mine` of rank r at `all` + r * `bytes`, in the order of the launched work.
// Both are memory of the back end and must not overlap. They and `bytes` are multiples of 16, and `bytes` is
// the same on all ranks. It may be part of a `Repeated`.
void all_gather_on_device(void* all, const void* mine, std::size_t bytes);

}  // namespace trefoil
