// The sections `action` and `integrator`.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <span>

#include "config/action.h"
#include "config/keys.h"
#include "hmc/term_keys.h"
#include "keys/text.h"

namespace trefoil::config {
namespace {

Binding type_word(MonomialSpec& m) {
  const std::vector<const TermType*>& types = monomial_types();
  std::vector<std::string> names(types.size());
  std::ranges::transform(types, names.begin(), &TermType::name);
  return word(
      names, [&m, &types](std::size_t i) { m.type = types[i]; },
      [&m, &types] { return std::ranges::find(types, m.type) - types.begin(); });
}

// The keys of the monomial's type. Those of the other types follow, to be described, and refused by name.
// They are bound to `others`.
Binding keys_of_type(MonomialSpec& m, const KeyContext& context, std::deque<MonomialSpec>& others) {
  std::vector<Key> keys = m.type->keys(m, context);
  keys.insert(
      keys.begin(),
      {Key("type", type_word(m),
           "Two flavours, a Hasenbusch ratio, poles of a rational function, or the correction of its error.")
           .required(),
       Key("name", plain_name(m.name), "Names it in the log and in run.h5.")
           .otherwise("from quark and type")
           .written_if([&m] { return !m.name.empty(); })});
  const std::size_t own = keys.size();
  std::map<std::string_view, std::vector<std::string>> owners;
  for (const TermType* type : monomial_types()) {
    for (const Key& key : type->keys(others.emplace_back(MonomialSpec{type}), context)) {
      owners[key.name].push_back("a " + type->name());
      if (std::ranges::none_of(keys, [&](const Key& k) { return same_word(k.name, key.name); }))
        keys.push_back(key);
    }
  }
  for (Key& key : std::span(keys).subspan(own)) {
    key.only_if([] { return false; }, "only " + alternatives(owners[key.name]) + " has this key");
    key.is_required = {};
    key.set_default = {};
  }
  return mapping(keys);
}

Binding monomial_keys(MonomialSpec& m, const KeyContext& context) {
  const auto keys = [&m, context, others = std::make_shared<std::deque<MonomialSpec>>()] {
    return keys_of_type(m, context, *others);
  };
  const auto read = [&m, context, keys](const Node& node) {
    if (const Node* type = node.find("type")) type_word(m).read(*type);
    m.solver = context.solver;
    keys().read(node);
  };
  return {read, [keys] { return keys().write(); }, [keys] { return keys().shape(); }};
}

void name_monomials(std::vector<MonomialSpec>& monomials, const Node& node) {
  std::vector<std::string> taken{gauge_name};
  for (std::size_t i = 0; i < monomials.size(); ++i) {
    const std::string& name = monomials[i].name;
    if (name.empty()) continue;
    if (std::find(taken.begin(), taken.end(), name) != taken.end()) {
      refuse(*node.children[i].find("name"),
             fmt::format("another term of the action is already called '{}'", name));
    }
    taken.push_back(name);
  }
  for (MonomialSpec& m : monomials) {
    if (!m.name.empty()) continue;
    m.name = unused_name(m.quark.name + (m.quark.name.empty() ? "" : "_") + m.type->name(), taken);
    taken.push_back(m.name);
  }
}

Binding level_keys(IntegratorLevel& level) {
  using enum Scheme;
  const auto usual_lambda = [&level] {
    return level.scheme == two_mn_fg ? 1.0 / 6 : IntegratorLevel{}.lambda;
  };
  return mapping({
      Key("scheme",
          choice<Scheme>(level.scheme, {{"leapfrog", leapfrog},
                                        {"2mn", two_mn},
                                        {"2mnfg", two_mn_fg},
                                        {"2mnposition", two_mn_position},
                                        {"omf4", omf4},
                                        {"abadaba", abadaba},
                                        {"tapered", tapered},
                                        {"taperedfg", tapered_fg}}),
          "2mnfg, abadaba and taperedfg have a force gradient; 2mnposition, abadaba and the tapered schemes "
          "begin with a link update. The tapered ones are for the outermost level, and take at least 6 "
          "steps."),
      Key("steps", integer(level.steps, 1, 1'000'000), "Steps for each call from the level above.")
          .required(),
      Key("lambda", real(level.lambda, {0, 1}), "The parameter of the 2mn schemes; the others ignore it.")
          .otherwise("0.1931833275037836; 1/6 for 2mnfg",
                     [&level, usual_lambda] { level.lambda = usual_lambda(); })
          .written_if([&level] { return has_lambda(level.scheme); }),
  });
}

}  // namespace

Binding action_keys(Input& input) {
  HmcSpec& hmc = input.hmc;
  const auto makes_chain = [&input] { return input.makes_chain; };
  const KeyContext context{hmc, input.quarks, input.solver};
  const Binding monomials = list(hmc.monomials, {0, max_monomials},
                                 [context](MonomialSpec& m) { return monomial_keys(m, context); });
  const auto complete = [&hmc](const Node& node) {
    name_monomials(hmc.monomials, node);
    for (std::size_t i = 0; i < hmc.monomials.size(); ++i) {
      MonomialSpec& m = hmc.monomials[i];
      if (node.children[i].find("trace_log") == nullptr) m.trace_log = usual_trace_log(m, hmc.monomials);
    }
  };
  return mapping({
      gauge_type->keys(hmc.gauge_term, context)
          .front()
          .required_if(makes_chain, for_chain)
          .written_if(makes_chain),
      Key("kappa", optional(input.couplings.kappa, [](double& kappa) { return real(kappa, kappa_bounds); }),
          "The hopping parameter of every sea quark that states none.")
          .otherwise("none"),
      Key("csw", optional(input.couplings.csw, [](double& csw) { return real(csw); }),
          "The clover coefficient of every sea quark that states none.")
          .otherwise("none"),
      Key("quarks", quark_table(input.quarks, input.couplings),
          "The sea quarks, under names of your choice."),
      Key("monomials", then(monomials, complete), "The factors of the quark determinants.")
          .written_if(makes_chain),
      Key("incomplete", flag(input.incomplete_action),
          "States that the monomials are not meant to multiply to each quark's determinant, once.")
          .written_if([&input] { return input.incomplete_action; }),
  });
}

Binding integrator_keys(Integrator& integrator) {
  return mapping({
      Key("length", real(integrator.length, positive), "The length of a trajectory, in tmLQCD's units."),
      Key("levels", list(integrator.levels, {1, max_levels}, level_keys),
          "The nested levels, innermost first.")
          .required(),
  });
}

}  // namespace trefoil::config
