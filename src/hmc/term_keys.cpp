#include "hmc/term_keys.h"

#include <fmt/core.h>

#include "dirac/quark_keys.h"

namespace trefoil::config {

Key level_key(MonomialSpec& spec) {
  return Key("level", integer(spec.level, 0, max_levels - 1),
             "Its integrator level. A correction has no force; its level only orders the heat baths.")
      .required_if([&spec] { return spec.type->has_force(); }, "required; 0 for a correction");
}

Key trace_log_key(MonomialSpec& spec, const KeyContext& context) {
  return Key("trace_log", flag(spec.trace_log),
             "Whether it carries the even-site determinant of its clover quark.")
      .otherwise("true for one monomial of each quark")
      .written_if(
          [&spec, &hmc = context.hmc] { return spec.trace_log != usual_trace_log(spec, hmc.monomials); });
}

Key quark_key(MonomialSpec& spec, const KeyContext& context, QuarkUse use) {
  const auto side = [&spec, &quarks = context.quarks](std::size_t i) {
    return quark_reference(i == 0 ? spec.quark : spec.denominator, quarks);
  };
  const Binding two = sequence(
      {2, 2}, [](std::size_t) {}, [] { return 2; }, side, [side] { return side(0).shape(); });
  const auto is_two = [&spec, use] {
    return use == QuarkUse::ratio && spec.quark.name != spec.denominator.name;
  };
  const auto check = [&spec, use](const Node& node) {
    if (node.kind != Node::Kind::list) {
      spec.denominator = spec.quark;
    } else if (use != QuarkUse::ratio) {
      refuse(node, "only a ratio names two quarks");
    }
    for (const Quark* quark : {&spec.quark, &spec.denominator}) {
      if (use == QuarkUse::rational && !quark->rational) {
        refuse(node, fmt::format("'{}' has no key 'rational', which this monomial needs", quark->name));
      }
      if (use != QuarkUse::rational && quark->rational) {
        refuse(node,
               fmt::format("'{}' has a rational approximation; a det or a ratio needs a quark without one",
                           quark->name));
      }
    }
  };
  return Key("quark", then(either(side(0), Node::Kind::list, two, is_two), check),
             "Its quark. A ratio may name two: [numerator, denominator].")
      .required();
}

}  // namespace trefoil::config
