// The shape of a hierarchy: blocks, levels and vector counts.
#pragma once

#include <string>
#include <vector>

#include "solvers/parameters.h"

namespace trefoil::multigrid {

// The kernels take the vectors of a level in groups of this many.
constexpr int vector_group = 4;

struct LevelShape {
  Extents block;  // in sites of the level above
  int vectors;    // a site has twice as many unknowns: one for each chirality

  bool operator==(const LevelShape&) const = default;
};

struct Layout {
  std::vector<LevelShape> levels;  // the coarse ones; their global extents are even
  bool direct = false;             // the coarsest operator is small enough to be inverted

  bool operator==(const Layout&) const = default;

  // The fine sites of one coarsest site.
  Extents aggregate() const;
  int most_vectors() const;
  std::string description() const;
};

// What `settings` leave open follows from the global lattice, and from the grid only where those blocks would
// straddle ranks. Throws an InputError if given blocks or vector counts do not fit.
Layout choose_layout(const Partition& partition, const MultigridSettings& settings);

// `partition` with one site for each block.
Partition coarsened(Partition partition, const Extents& block);

}  // namespace trefoil::multigrid
