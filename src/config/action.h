// What a list of monomials multiplies to.
#pragma once

#include <string>
#include <vector>

#include "config/input.h"
#include "dirac/quark_keys.h"

namespace trefoil::config {

constexpr const char* gauge_name = "gauge";  // no monomial may take it

constexpr bool is_rational(MonomialType type) {
  return type == MonomialType::rational || type == MonomialType::correction;
}

inline bool has_two_quarks(const MonomialSpec& m) {
  return m.type == MonomialType::ratio && m.quark.name != m.denominator.name;
}

inline int degree_of(const Quark& quark) { return quark.rational ? quark.rational->degree : 0; }

// Whether `m` is the one of `all` that carries the even-site determinant of its quark.
bool usual_trace_log(const MonomialSpec& m, const std::vector<MonomialSpec>& all);

struct Flaw {
  std::string path;
  std::string reason;
};

// Where the monomials fail to give each quark's determinant exactly once.
std::vector<Flaw> action_flaws(const Input& input);

// The fermion weight in words. It does not depend on names, on the split, or on the rational approximation.
std::string quark_content(const HmcSpec& hmc);

}  // namespace trefoil::config
