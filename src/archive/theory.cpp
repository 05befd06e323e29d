#include "archive/theory.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "config/action.h"
#include "hmc/term_type.h"
#include "io/header.h"

namespace trefoil {
namespace {

[[noreturn]] void cannot_state(const std::string& what) { throw InputError("QCDml cannot state " + what); }

// 15 digits, so that 1 - 8 c1 does not show its rounding.
std::string coupling(double value) { return fmt::format("{:.15g}", value); }

StatedAction gluon_action(const GaugeAction& gauge) {
  if (gauge.anisotropy != 0) {
    cannot_state(
        "action.gauge.anisotropy, which weights the plaquettes and is not QCDml's ratio of spacings");
  }
  if (gauge.c1 == 0) {
    return {"plaquetteGluonAction",
            "S = -beta (sum of plaquettes), each Re tr / 3",
            {{"beta", coupling(gauge.beta)}}};
  }
  constexpr std::array<std::pair<double, const char*>, 3> named{{{-1.0 / 12, "treelevelSymanzikGluonAction"},
                                                                 {-0.331, "iwasakiRGGluonAction"},
                                                                 {-1.4088, "DBW2GluonAction"}}};
  // tmLQCD's tree-level value has nine digits, and users type fewer.
  const auto* found =
      std::ranges::find_if(named, [&](const auto& n) { return std::abs(n.first - gauge.c1) < 1e-6; });
  if (found == named.end()) {
    cannot_state(fmt::format(
        "a gauge action with c1 = {}: it has Wilson's, tree-level Symanzik, Iwasaki's and DBW2", gauge.c1));
  }
  return {found->second,
          "S = -beta (c0 sum of plaquettes + c1 sum of rectangles), each Re tr / 3",
          {{"beta", coupling(gauge.beta)},
           {"normalisation", "cs_sum_to_one"},
           {"c0", coupling(1 - 8 * gauge.c1)},
           {"c1", coupling(gauge.c1)},
           {"c2", "0"},
           {"c3", "0"}}};
}

// 0 for a quark that only splits another's determinant.
int sea_flavours(const Input& input, const Quark& quark) {
  const Factor::Kind kind = quark.rational ? Factor::Kind::pole : Factor::Kind::shifted;
  int power = 0;
  for (const Factor& factor : factors_of(input.hmc.monomials, quark.name, kind)) {
    if (factor.rho == 0 && factor.pole == 0) power += factor.power;
  }
  return quark.rational && !quark.is_doublet ? power : 2 * power;
}

StatedAction quark_action(const Quark& quark, int flavours) {
  const bool has_clover = quark.csw != 0;
  const std::string wilson = has_clover ? "wilsonClover" : "wilson";
  StatedAction action{has_clover ? "cloverQuarkAction" : "wilsonQuarkAction",
                      "D = 1 - kappa (hopping term)",
                      {{"numberOfFlavours", std::to_string(flavours)}, {"kappa", coupling(quark.kappa)}}};
  if (quark.is_doublet) {
    action.element = wilson + "TmMassSplitQuarkAction";
    action.formula += " + 2 kappa (i muTwist gamma5 tau1 + muMassSplit tau3)";
    action.parameters.emplace_back("muTwist", coupling(quark.mu_sigma));
    action.parameters.emplace_back("muMassSplit", coupling(quark.mu_delta));
  } else if (quark.mu != 0) {
    action.element = wilson + "TmQuarkAction";
    action.formula += " + 2 kappa i mu gamma5 tau3";
    action.parameters.emplace_back("mu", coupling(quark.mu));
  }
  if (has_clover) {
    action.formula +=
        " - (kappa cSW / 8) sum over planes of gamma_mu gamma_nu (C - C^+), with C the four clover leaves";
    action.parameters.emplace_back("cSW", coupling(quark.csw));
  }
  return action;
}

}  // namespace

Theory stated_theory(const Input& input) {
  for (const config::Flaw& flaw : config::action_flaws(input)) {
    const bool is_about_unused_quark = flaw.path.starts_with("action.quarks.");
    if (!is_about_unused_quark) cannot_state("an incomplete action: " + flaw.reason);
  }
  Theory theory{input.lattice.size, gluon_action(input.hmc.gauge), {}};
  std::vector<Quark> quarks = input.quarks;
  std::ranges::sort(quarks, {}, [](const Quark& q) {
    return std::tuple(q.is_doublet, q.rational.has_value(), -q.kappa, q.mu, q.mu_sigma, q.mu_delta, q.csw);
  });
  for (const Quark& quark : quarks) {
    if (const int flavours = sea_flavours(input, quark))
      theory.quarks.push_back(quark_action(quark, flavours));
  }
  for (int mu = 0; mu < 4 && !theory.quarks.empty(); ++mu) {
    const double theta = input.hmc.theta[mu];
    if (theta != std::round(theta)) {
      cannot_state(fmt::format("lattice.theta = {} in {}: it has only periodic and antiperiodic quarks",
                               theta, "xyzt"[mu]));
    }
    theory.is_antiperiodic[mu] = std::fmod(theta, 2) != 0;
  }
  return theory;
}

Parameters uncorrected_rationals(const Input& input) {
  Parameters parameters;
  for (const Quark& quark : input.quarks) {
    if (!quark.rational || sea_flavours(input, quark) == 0) continue;
    if (!factors_of(input.hmc.monomials, quark.name, Factor::Kind::correction).empty()) continue;
    const std::string prefix = "zolotarev." + quark.name;
    parameters.emplace_back(prefix + ".degree", std::to_string(quark.rational->degree));
    parameters.emplace_back(prefix + ".low", coupling(quark.rational->low));
    parameters.emplace_back(prefix + ".high", coupling(quark.rational->high));
  }
  return parameters;
}

std::string theory_text(const Theory& theory) {
  const auto action_text = [](const StatedAction& action) {
    std::vector<std::string> values;
    for (const auto& [name, value] : action.parameters) values.push_back(fmt::format("{} {}", name, value));
    return fmt::format(", {} ({})", action.element, fmt::join(values, ", "));
  };
  std::string text = size_text(theory.size) + action_text(theory.gluon);
  for (const StatedAction& quark : theory.quarks) text += action_text(quark);
  for (int mu = 0; mu < 4; ++mu) {
    if (theory.is_antiperiodic[mu]) text += fmt::format(", antiperiodic in {}", "xyzt"[mu]);
  }
  return text;
}

}  // namespace trefoil
