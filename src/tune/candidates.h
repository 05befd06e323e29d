// The monomials from which the action may be put together.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hmc/record.h"
#include "hmc/term_type.h"
#include "tune/model.h"

namespace trefoil::tune {

// One factor of the weight, and the ways to split it. Its nodes are a ladder of rho, or cuts between poles;
// a candidate joins two nodes, and any path from the first node to the last gives the whole factor.
struct Family {
  int last_node = 1;
  std::map<std::pair<int, int>, int> candidates;  // neighbouring nodes are always joined
};

struct Candidates {
  std::vector<MonomialSpec> monomials;  // the first is the gauge action
  std::vector<Family> families;         // of the fermions
  Plan input;                           // the input's own monomials are candidates too, though in no family
};

// What the field says about each quark, by name.
struct QuarkFacts {
  std::map<std::string, double> lowest_eigenvalue;  // of Q Q^+, for the quarks that `splits_in_rho`
  std::map<std::string, RationalRange> rational;    // new approximations
};

// Whether the quark's det and ratio monomials form one chain that ends at rho = 0.
bool splits_in_rho(const HmcSpec& spec, const std::string& quark);

// Whether the quark's rational monomials hold each pole once, and a correction makes the approximation exact.
bool has_corrected_rational(const HmcSpec& spec, const std::string& quark);

Candidates list_candidates(const HmcSpec& spec, const QuarkFacts& facts);

// `spec` with the plan's monomials, yet to be named, and its integrator.
HmcSpec realise(HmcSpec spec, const Candidates& candidates, const Plan& plan);

inline std::string describe(const MonomialSpec& term) { return term.type->tuning_model(term).label; }

}  // namespace trefoil::tune
