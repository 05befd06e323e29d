// How a lattice is shared out among the ranks of a job.
#pragma once

#include <optional>
#include <vector>

#include "lattice/partition.h"

namespace trefoil {

struct GridRequest {
  Extents global;
  int ranks = 1;
  int ranks_per_node = 4;     // a node holds consecutive ranks
  Extents block{1, 1, 1, 1};  // local extents are multiples of this (multigrid aggregates), and even
};

// Every grid that fits, the one with the cheapest halos first.
std::vector<Extents> fitting_grids(const GridRequest& request);

// The given grid, or else the cheapest. Throws an InputError that lists what would fit.
Extents choose_grid(const GridRequest& request, const std::optional<Extents>& given = std::nullopt);

// This rank's block in the running job. Collective.
Partition job_partition(const Extents& global, const std::optional<Extents>& given = std::nullopt,
                        const Extents& block = {1, 1, 1, 1});

}  // namespace trefoil
