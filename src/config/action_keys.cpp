// The sections `action` and `integrator`.
#include <fmt/core.h>

#include <algorithm>

#include "config/action.h"
#include "config/keys.h"
#include "keys/text.h"

namespace trefoil::config {
namespace {

Binding level_number(int& level) { return integer(level, 0, max_levels - 1); }

Binding gauge_keys(GaugeAction& gauge, int& level) {
  const Binding type =
      choice<double>(gauge.c1, {{"wilson", 0}, {"tlsym", -1.0 / 12}, {"iwasaki", -0.331}, {"dbw2", -1.4088}});
  const Binding keys = mapping({
      Key("type", type, "Sets c1 to 0, -1/12, -0.331 or -1.4088.").otherwise("give this or c1"),
      Key("c1", real(gauge.c1), "The weight of the rectangles; that of the plaquettes is 1 - 8 c1.")
          .otherwise("give this or type")
          .written_if([type] { return type.write().kind == Node::Kind::empty; }),
      Key("beta", real(gauge.beta, {.low = 0}), "The inverse coupling.").required(),
      Key("anisotropy", real(gauge.anisotropy, {-1, 1, true}),
          "Weights temporal plaquettes by 1 + this, spatial ones by 1 - this. Not the ratio of spacings.")
          .written_if([&gauge] { return gauge.anisotropy != 0; }),
      Key("level", level_number(level), "The integrator level of the gauge force.").written_if([&level] {
        return level != 0;
      }),
  });
  return then(keys, [](const Node& node) {
    if ((node.find("type") == nullptr) == (node.find("c1") == nullptr)) {
      refuse(node, "give either 'type' (wilson, tlsym, iwasaki or dbw2) or 'c1', and not both");
    }
  });
}

Binding monomial_quarks(MonomialSpec& m, const std::vector<Quark>& quarks) {
  const auto side = [&m, &quarks](std::size_t i) {
    return quark_reference(i == 0 ? m.quark : m.denominator, quarks);
  };
  const Binding two = sequence(
      {2, 2}, [](std::size_t) {}, [] { return 2; }, side, [side] { return side(0).shape(); });
  const auto is_two = [&m] { return has_two_quarks(m); };
  return then(either(side(0), Node::Kind::list, two, is_two), [&m](const Node& node) {
    if (node.kind != Node::Kind::list) {
      m.denominator = m.quark;
    } else if (m.type != MonomialType::ratio) {
      refuse(node, "only a ratio names two quarks");
    }
    for (const Quark* quark : {&m.quark, &m.denominator}) {
      if (is_rational(m.type) && !quark->rational) {
        refuse(node, fmt::format("'{}' has no key 'rational', which this monomial needs", quark->name));
      }
      if (!is_rational(m.type) && quark->rational) {
        refuse(node,
               fmt::format("'{}' has a rational approximation; a det or a ratio needs a quark without one",
                           quark->name));
      }
    }
  });
}

Binding monomial_rho(MonomialSpec& m) {
  const auto is_ratio = [&m] { return m.type == MonomialType::ratio; };
  const Binding forms =
      either(real(m.rho[0]), Node::Kind::list, tuple(m.rho, [](double& rho) { return real(rho); }), is_ratio);
  return then(forms, [is_ratio](const Node& node) {
    if (is_ratio() != (node.kind == Node::Kind::list)) {
      refuse(node, "a det takes one shift, and a ratio two: [numerator, denominator]");
    }
  });
}

Binding monomial_poles(MonomialSpec& m) {
  return then(tuple(m.poles, [](int& pole) { return integer(pole, 0); }), [&m](const Node& node) {
    if (m.poles[0] > m.poles[1]) refuse(node, "the first pole must not come after the last");
    if (m.poles[1] >= degree_of(m.quark)) {
      refuse(node, fmt::format("'{}' has the poles 0 to {}, and no pole {}", m.quark.name,
                               degree_of(m.quark) - 1, m.poles[1]));
    }
  });
}

Binding monomial_name(std::string& name) {
  const auto set = [&name](const Node& node) {
    if (!is_name(node.text)) refuse_shape(node, {.words = {name_form}});
    name = node.text;
  };
  return text(name_form, set, [&name] { return name; });
}

Binding monomial_keys(MonomialSpec& m, Input& input) {
  using enum MonomialType;
  const Binding type = choice<MonomialType>(
      m.type, {{"det", det}, {"ratio", ratio}, {"rational", rational}, {"correction", correction}});
  return mapping({
      Key("type", then(type, [&m, &input](const Node&) { m.solver = input.solver; }),
          "Two flavours, a Hasenbusch ratio, poles of a rational function, or the correction of its error.")
          .required(),
      Key("name", monomial_name(m.name), "Names it in the log and in run.h5.")
          .otherwise("from quark and type")
          .written_if([&m] { return !m.name.empty(); }),
      Key("quark", monomial_quarks(m, input.quarks),
          "Its quark. A ratio may name two: [numerator, denominator].")
          .required(),
      Key("rho", monomial_rho(m),
          "The shift of a det, or the [numerator, denominator] of a ratio. Units of 2 kappa mu.")
          .only_if([&m] { return !is_rational(m.type); }, "only a det or a ratio has this key")
          .required_if([&m] { return m.type == ratio && !has_two_quarks(m); },
                       "0; required for a ratio of one quark"),
      Key("poles", monomial_poles(m),
          "The first and the last pole of a rational monomial. 0 is the largest shift.")
          .only_if([&m] { return m.type == rational; }, "only a rational monomial has this key")
          .otherwise("all",
                     [&m] {
                       m.poles = {0, m.type == rational ? degree_of(m.quark) - 1 : 0};
                     }),
      Key("level", level_number(m.level),
          "Its integrator level. A correction has no force; its level only orders the heat baths.")
          .required_if([&m] { return m.type != correction; }, "required; 0 for a correction"),
      Key("trace_log", flag(m.trace_log), "Whether it carries the even-site determinant of its clover quark.")
          .only_if([&m] { return m.type != correction; }, "a correction has no such key")
          .otherwise("true for one monomial of each quark")
          .written_if([&m, &input] { return m.trace_log != usual_trace_log(m, input.hmc.monomials); }),
      own_solver_key(m.solver, input.solver),
  });
}

void place_trace_logs(std::vector<MonomialSpec>& monomials, const Node& node) {
  for (std::size_t i = 0; i < monomials.size(); ++i) {
    if (node.children[i].find("trace_log") == nullptr)
      monomials[i].trace_log = usual_trace_log(monomials[i], monomials);
  }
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
  constexpr std::array suffixes{"_det", "_ratio", "_rational", "_correction"};
  for (MonomialSpec& m : monomials) {
    if (!m.name.empty()) continue;
    m.name = unused_name(m.quark.name + suffixes[static_cast<std::size_t>(m.type)], taken);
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
                                        {"omf4", omf4}}),
          "2mnfg has a force gradient; 2mnposition begins with a link update."),
      Key("steps", integer(level.steps, 1, 1'000'000), "Steps for each call from the level above.")
          .required(),
      Key("lambda", real(level.lambda, {0, 1}), "The parameter of the 2mn schemes; the others ignore it.")
          .otherwise("0.1931833275037836; 1/6 for 2mnfg",
                     [&level, usual_lambda] { level.lambda = usual_lambda(); })
          .written_if([&level] { return level.scheme != leapfrog && level.scheme != omf4; }),
  });
}

}  // namespace

Binding action_keys(Input& input) {
  HmcSpec& hmc = input.hmc;
  const Binding monomials =
      list(hmc.monomials, {0, max_monomials}, [&input](MonomialSpec& m) { return monomial_keys(m, input); });
  const auto complete = [&hmc](const Node& node) {
    name_monomials(hmc.monomials, node);
    place_trace_logs(hmc.monomials, node);
  };
  return mapping({
      Key("gauge", gauge_keys(hmc.gauge, hmc.gauge_level), "The gauge action.").required(),
      Key("quarks", quark_table(input.quarks), "The sea quarks, under names of your choice."),
      Key("monomials", then(monomials, complete), "The factors of the quark determinants."),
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
