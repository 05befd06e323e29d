#include "hmc/term_type.h"

#include <algorithm>

namespace trefoil {

std::vector<const TermType*>& monomial_types() {
  static std::vector<const TermType*> types{det_type, ratio_type, rational_type, correction_type};
  return types;
}

std::vector<MonomialSpec> terms_of(const HmcSpec& hmc) {
  std::vector<MonomialSpec> terms{hmc.gauge_term};
  terms.insert(terms.end(), hmc.monomials.begin(), hmc.monomials.end());
  return terms;
}

std::vector<Factor> factors_of(const std::vector<MonomialSpec>& terms, const std::string& quark,
                               Factor::Kind kind) {
  std::vector<Factor> found;
  for (const MonomialSpec& term : terms) {
    for (const Factor& factor : term.type->share(term)) {
      if (factor.kind == kind && factor.quark.name == quark) found.push_back(factor);
    }
  }
  return found;
}

// It goes with the det or with pole 0. Without a clover term it is a constant, and a quark that cancels
// against a denominator has none.
bool usual_trace_log(const MonomialSpec& spec, const std::vector<MonomialSpec>& all) {
  const auto net_power = [&quark = spec.quark.name](const MonomialSpec& term) {
    int power = 0;
    for (const Factor& f : term.type->share(term)) {
      if (f.quark.name == quark && f.kind != Factor::Kind::correction && f.pole == 0) power += f.power;
    }
    return power;
  };
  return spec.quark.csw != 0 && net_power(spec) > 0 &&
         std::ranges::none_of(all, [&](const MonomialSpec& other) { return net_power(other) < 0; });
}

}  // namespace trefoil
