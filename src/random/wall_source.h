// Stochastic wall sources for the monitors. They take nothing from the chain's stream.
#pragma once

#include <cstdint>

#include "lattice/spinor.h"
#include "random/parameters.h"

namespace trefoil {

// Walls across t serve the correlators, and walls across z the pion norm.
struct Wall {
  std::int64_t trajectory;
  int sample;
  int direction;
  int slice = 0;
};

// A slice for `wall`, below `extent`. RANLUX takes it from tmLQCD's stream of slices, after the
// `earlier_slices` that the chain has drawn since `first_trajectory`; Philox needs neither number.
int random_slice(const RandomSettings& settings, const Wall& wall, int extent, std::int64_t first_trajectory,
                 std::int64_t earlier_slices);

// Every component on the wall is one of (+-1 +- i) / sqrt(2); all others are zero.
void wall_source(Spinor& even, Spinor& odd, const RandomSettings& settings, const Wall& wall);

}  // namespace trefoil
