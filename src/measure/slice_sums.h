#pragma once

#include "communication/sums.h"
#include "lattice/lattice.h"

namespace trefoil {

// Collective. Sums a kernel over each slice across `mu`, and gives its Kernel::count terms for the distance 0
// from the slice `origin`, then for 1, and so on. The kernel's items are the sites of its member `slice`.
template <class Kernel>
std::vector<double> slice_sums(const Lattice& lattice, int mu, int origin, Kernel kernel) {
  const Partition& partition = lattice.partition();
  const int extent = partition.global[mu];
  Extents size = partition.local();
  size[mu] = 1;
  const Sums sums(Kernel::count * extent);
  for (Extents first{}; first[mu] < partition.local()[mu]; ++first[mu]) {
    const int distance = (partition.origin()[mu] + first[mu] - origin + extent) % extent;
    kernel.slice = Box(first, size);
    launch(kernel, static_cast<int>(volume(size)), sums.slot(Kernel::count * distance));
  }
  return sums.collect();
}

}  // namespace trefoil
