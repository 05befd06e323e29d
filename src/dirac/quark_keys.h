// The keys of a quark.
#pragma once

#include "dirac/parameters.h"
#include "keys/binding.h"

namespace trefoil::config {

constexpr int max_degree = 32;
constexpr Bounds kappa_bounds{0, 1, true};

// What an input states once for all its sea quarks.
struct SharedCouplings {
  std::optional<double> kappa;
  std::optional<double> csw;
};

// kappa, csw and mu.
std::vector<Key> basic_quark_keys(Quark& quark);

// mu_sigma and mu_delta.
std::vector<Key> doublet_keys(Quark& quark);

// The name of one of `quarks`, which is copied to `quark`.
Binding quark_reference(Quark& quark, const std::vector<Quark>& quarks);

// The sea quarks, under their names. Each takes from `shared` what it does not state itself.
Binding quark_table(std::vector<Quark>& quarks, const SharedCouplings& shared);

}  // namespace trefoil::config
