#include "config/action.h"

#include <fmt/core.h>

#include <map>

#include "hmc/term_type.h"
#include "hmc/zolotarev.h"
#include "keys/yaml.h"

namespace trefoil::config {
namespace {

// The powers with which the factors of one quark's determinant enter the weight.
struct Tally {
  struct Entry {
    int power = 0;
    std::size_t monomial = 0;  // the last that changed it
  };

  Quark quark;
  std::map<double, Entry> shifts;  // by rho
  std::vector<Entry> poles;
  Entry trace_logs;
  Entry corrections;

  int flavour_power() const {
    if (!poles.empty()) return poles[0].power;
    return shifts.contains(0) ? shifts.at(0).power : 0;
  }
};

std::map<std::string, Tally> tally_by_quark(const HmcSpec& hmc) {
  std::map<std::string, Tally> tallies;
  for (std::size_t i = 0; i < hmc.monomials.size(); ++i) {
    const MonomialSpec& m = hmc.monomials[i];
    const auto add = [i](Tally::Entry& entry, int power) { entry = {entry.power + power, i}; };
    for (const Factor& factor : m.type->share(m)) {
      Tally& tally = tallies[factor.quark.name];
      tally.quark = factor.quark;
      tally.poles.resize(degree_of(factor.quark), {0, i});
      add(factor.kind == Factor::Kind::shifted ? tally.shifts[factor.rho]
          : factor.kind == Factor::Kind::pole  ? tally.poles[factor.pole]
                                               : tally.corrections,
          factor.power);
    }
    if (tallies.contains(m.quark.name)) add(tallies[m.quark.name].trace_logs, m.trace_log ? 1 : 0);
  }
  return tallies;
}

Flaw flaw_at(const Tally::Entry& entry, const char* key, std::string reason) {
  return {fmt::format("action.monomials.{}{}", entry.monomial, key), std::move(reason)};
}

void find_gaps(const Tally& tally, std::vector<Flaw>& flaws) {
  const std::string& name = tally.quark.name;
  for (const auto& [rho, entry] : tally.shifts) {
    if (entry.power == 0 || (rho == 0 && entry.power == 1)) continue;
    if (rho != 0) {
      flaws.push_back(
          flaw_at(entry, ".rho",
                  fmt::format("a gap in the rho chain of '{}': rho = {} is in a {} that no {} cancels", name,
                              rho, entry.power > 0 ? "numerator" : "denominator",
                              entry.power > 0 ? "denominator" : "det or numerator")));
    } else if (entry.power < 0) {
      flaws.push_back(
          flaw_at(entry, "",
                  fmt::format("'{}' at rho = 0 is in a denominator that no det or numerator cancels", name)));
    } else {
      flaws.push_back(
          flaw_at(entry, "", fmt::format("the determinant of '{}' is counted {} times", name, entry.power)));
    }
  }
}

void find_pole_flaws(const Tally& tally, std::vector<Flaw>& flaws) {
  const std::string& name = tally.quark.name;
  for (std::size_t first = 0, end = 0; first < tally.poles.size(); first = end) {
    const int power = tally.poles[first].power;
    while (end < tally.poles.size() && tally.poles[end].power == power) ++end;
    if (power == 1) continue;
    const std::string which = end - first == 1
                                  ? fmt::format("pole {} of '{}' is", first, name)
                                  : fmt::format("poles {} to {} of '{}' are", first, end - 1, name);
    // A missing pole is blamed on the part next to it.
    const Tally::Entry& blamed = tally.poles[power > 0                  ? first
                                             : end < tally.poles.size() ? end
                                                                        : first - (first > 0)];
    flaws.push_back(flaw_at(blamed, ".poles",
                            power == 0 ? which + " missing: no rational monomial covers that range"
                                       : fmt::format("{} in {} monomials, which overlap", which, power)));
  }
  if (tally.corrections.power == 0 && tally.quark.rational && tally.quark.rational->floor) {
    flaws.push_back({"action.quarks." + name + ".rational.floor",
                     "the modes below the range need a monomial of type correction"});
  }
  if (tally.corrections.power > 1) {
    flaws.push_back(flaw_at(tally.corrections, "",
                            fmt::format("'{}' has {} corrections", name, tally.corrections.power)));
  }
}

std::string physics_of(const Quark& q) {
  const std::string mass = q.is_doublet ? fmt::format("mu_sigma {}, mu_delta {}", q.mu_sigma, q.mu_delta)
                           : q.rational ? "one flavour"
                                        : fmt::format("mu {}", q.mu);
  return fmt::format("kappa {}, csw {}, {}", q.kappa, q.csw, mass);
}

}  // namespace

std::vector<Flaw> action_flaws(const Input& input) {
  const std::map<std::string, Tally> tallies = tally_by_quark(input.hmc);
  std::vector<Flaw> flaws;
  for (const Quark& quark : input.quarks) {
    const auto found = tallies.find(quark.name);
    if (found == tallies.end()) {
      flaws.push_back({"action.quarks." + quark.name, "no monomial uses this quark"});
      continue;
    }
    const Tally& tally = found->second;
    const std::size_t before = flaws.size();
    find_gaps(tally, flaws);
    find_pole_flaws(tally, flaws);
    if (flaws.size() == before && quark.csw != 0 && tally.trace_logs.power != tally.flavour_power()) {
      flaws.push_back(
          flaw_at(tally.trace_logs, "",
                  fmt::format("the even-site determinant (trace_log) of '{}' is counted {} times, not {}",
                              quark.name, tally.trace_logs.power, tally.flavour_power())));
    }
  }
  return flaws;
}

std::string quark_content(const HmcSpec& hmc) {
  std::map<std::string, int> powers;
  for (const auto& [name, tally] : tally_by_quark(hmc)) {
    const std::string physics = physics_of(tally.quark);
    const int power = tally.flavour_power();
    powers[fmt::format("det({})", physics)] += power;
    for (const auto& [rho, entry] : tally.shifts) {
      if (rho != 0) powers[fmt::format("det({}, rho {})", physics, rho)] += entry.power;
    }
    for (std::size_t pole = 0; pole < tally.poles.size(); ++pole) {
      const RationalRange r = tally.quark.rational.value_or(RationalRange{});
      powers[fmt::format("pole({}, {} of {} on [{}, {}])", physics, pole, r.degree, r.low, r.high)] +=
          tally.poles[pole].power - power;
    }
    if (tally.quark.csw != 0) powers[fmt::format("trace_log({})", physics)] += tally.trace_logs.power - power;
  }
  // A term without a share of any determinant is physics in all its keys.
  HmcSpec scratch;
  for (MonomialSpec m : hmc.monomials) {
    if (!m.type->share(m).empty()) continue;
    m.level = 0;
    ++powers[m.type->name() + yaml_line(mapping(m.type->keys(m, {scratch, {}, m.solver})).write())];
  }
  std::string content;
  for (const auto& [factor, power] : powers) {
    if (power == 0) continue;
    content += (content.empty() ? "" : " ") + factor + (power == 1 ? "" : fmt::format("^{}", power));
  }
  return content.empty() ? "no quarks" : content;
}

std::vector<Quark> sea_quarks(const HmcSpec& hmc) {
  std::vector<Quark> quarks;
  for (const auto& [name, tally] : tally_by_quark(hmc)) {
    if (tally.flavour_power() != 0) quarks.push_back(tally.quark);
  }
  return quarks;
}

std::map<std::string, double> uncorrected_rationals(const HmcSpec& hmc) {
  std::map<std::string, double> errors;
  for (const auto& [name, tally] : tally_by_quark(hmc)) {
    const std::optional<RationalRange>& r = tally.quark.rational;
    if (!r || tally.corrections.power == tally.flavour_power()) continue;
    std::string words =
        fmt::format("degree {} on [{}, {}] for ({})", r->degree, r->low, r->high, physics_of(tally.quark));
    if (tally.corrections.power > 0) words += fmt::format(" with {} corrections", tally.corrections.power);
    while (errors.contains(words)) words += " again";
    errors[words] = Zolotarev(*r).delta();
  }
  return errors;
}

}  // namespace trefoil::config
