// Systems of the light quarks, solved together by multigrid.
#pragma once

#include "solvers/multigrid/multigrid.h"
#include "solvers/system.h"

namespace trefoil::multigrid {

// Whether it is a linear system of one flavour.
bool can_solve(const System& system);

// Up to widest_batch such systems, whose operators go together. They take their solves with Q together, and
// then those with Q^+. CG finishes what multigrid cannot. They share their time in proportion to their
// iterations.
void solve_together(Multigrid& multigrid, std::span<const System* const> systems);

}  // namespace trefoil::multigrid
