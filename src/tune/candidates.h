// The monomials from which the action may be put together.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "hmc/term_type.h"
#include "tune/model.h"

namespace trefoil::tune {

// One factor of the weight, and the ways to split it. Its nodes are a ladder of rho, or cuts between poles;
// a candidate joins two nodes, and any path from the first node to the last gives the whole factor.
struct Family {
  int last_node = 1;
  std::map<std::pair<int, int>, int> candidates;  // neighbouring nodes are always joined
  bool is_ladder = false;                         // of rho, from the lightest mass up

  int narrowest(int node) const { return candidates.at({node, node + 1}); }
};

constexpr double loosest_tolerance = 1e-4;  // of a force by CG or multigrid
// CG makes nearly the same error on the way back, unless it then stops an iteration sooner or later.
// Multigrid has other vectors by then. So CG's error may be this much larger (docs/data/force-errors.txt).
constexpr double reversible_excess_of_cg = 8;

struct Candidates {
  std::vector<MonomialSpec> monomials;  // the first is the gauge action
  std::vector<Family> families;         // of the fermions
  Plan input;                           // the input's own monomials are candidates too, though in no family
  // A candidate's force tolerance is for CG. Just after a set-up, multigrid leaves the same error at one that
  // is looser by this.
  std::vector<double> multigrid_slacks;

  double multigrid_tolerance(int candidate) const;
  // The narrowest candidate that starts at the same node, whose solves are much the same; or itself.
  int narrowest_like(int candidate) const;
};

// What the field says about each quark, by name.
struct QuarkFacts {
  std::map<std::string, double> lowest_eigenvalue;            // of Q Q^+, for the quarks that `splits_in_rho`
  std::map<std::string, RationalRange> rational;              // new approximations
  std::map<std::string, std::array<double, 2>> polynomial{};  // the intervals for their forces
};

// Whether the quark's det and ratio monomials form one chain that ends at rho = 0.
bool splits_in_rho(const HmcSpec& spec, const std::string& quark);

// Whether the quark's rational monomials hold each pole once, and a correction makes the approximation exact.
bool has_corrected_rational(const HmcSpec& spec, const std::string& quark);

Candidates list_candidates(const HmcSpec& spec, const QuarkFacts& facts, const Extents& lattice);

// Whether a solve of this term goes to multigrid on that lattice, with the present back end.
bool takes_multigrid(const MonomialSpec& term, const Extents& lattice);

// `spec` with the plan's monomials, yet to be named, and its integrator and solvers.
HmcSpec realise(HmcSpec spec, const Candidates& candidates, const Plan& plan, const Extents& lattice);

inline std::string describe(const MonomialSpec& term) { return term.type->tuning_model(term).label; }

}  // namespace trefoil::tune
