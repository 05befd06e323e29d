// What a list of monomials multiplies to.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/input.h"

namespace trefoil::config {

constexpr const char* gauge_name = "gauge";  // no monomial may take it

struct Flaw {
  std::string path;
  std::string reason;
};

// Where the monomials fail to give each quark's determinant exactly once.
std::vector<Flaw> action_flaws(const Input& input);

// The fermion weight in words. It does not depend on names, on the split, or on the rational approximation.
std::string quark_content(const HmcSpec& hmc);

// The quarks whose determinant is in the weight. One that only splits another's determinant is not.
std::vector<Quark> sea_quarks(const HmcSpec& hmc);

// The rational approximations that no correction makes exact, in words, each with its relative error.
std::map<std::string, double> uncorrected_rationals(const HmcSpec& hmc);

}  // namespace trefoil::config
