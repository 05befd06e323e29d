// The keys of a solver block.
#pragma once

#include "keys/binding.h"
#include "solvers/parameters.h"

namespace trefoil::config {

std::vector<Key> basic_solver_keys(SolverSettings& settings);

// The solver block of a monomial or a monitor, which gives what differs from `defaults`.
Key own_solver_key(SolverSettings& settings, SolverSettings& defaults);

}  // namespace trefoil::config
