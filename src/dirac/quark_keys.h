// The keys of a quark.
#pragma once

#include "dirac/parameters.h"
#include "keys/binding.h"

namespace trefoil::config {

constexpr int max_degree = 32;

// kappa, csw and mu.
std::vector<Key> basic_quark_keys(Quark& quark);

// The name of one of `quarks`, which is copied to `quark`.
Binding quark_reference(Quark& quark, const std::vector<Quark>& quarks);

// The sea quarks, under their names.
Binding quark_table(std::vector<Quark>& quarks);

}  // namespace trefoil::config
