#include "tune/candidates.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "device/backend.h"
#include "dirac/quark_keys.h"
#include "tune/rounding.h"

namespace trefoil::tune {
namespace {

// The effective mass grows by about this factor from one rung to the next, up to a mass of order 1.
constexpr double rung_ratio = 1.75;
constexpr double heaviest_rung = 1.2;
constexpr int most_rungs = 14;
constexpr int most_rungs_in_a_ratio = 6;
constexpr int most_pole_groups = 8;
// CG bounds the residual of Q Q^+, and multigrid that of Q. At one tolerance the error of CG's force is
// larger by this number over the lowest singular value, as measured on 24^3 x 48.
constexpr double cg_error_over_multigrid_error = 0.75;
// Vectors that have followed the links leave more of a residual in the modes below this singular value. For
// a mass as light, the error then grows by up to this factor (docs/data/force-errors.txt).
constexpr double stale_modes = 0.004;
constexpr double staleness = 4;

using Split = TuningModel::Split;

Split split_of(const MonomialSpec& m) { return m.type->tuning_model(m).split; }

std::vector<MonomialSpec> members(const HmcSpec& spec, const std::string& quark, Split split) {
  std::vector<MonomialSpec> found = spec.monomials;
  std::erase_if(found, [&](const MonomialSpec& m) { return m.quark.name != quark || split_of(m) != split; });
  return found;
}

// The candidate may carry the even-site determinant if exactly one of the input's monomials does.
auto trace_logs(const std::vector<MonomialSpec>& monomials) {
  return std::ranges::count(monomials, true, &MonomialSpec::trace_log);
}

std::vector<double> rho_ladder(double lowest_eigenvalue, double mu) {
  const double lightest = std::sqrt(lowest_eigenvalue);
  const double ratio = std::max(rung_ratio, std::pow(heaviest_rung / lightest, 1.0 / (most_rungs - 1)));
  std::vector<double> ladder{0};
  for (int rung = 1; rung < 3 || lightest * std::pow(ratio, rung) <= heaviest_rung; ++rung) {
    ladder.push_back(std::copysign(tidy(lightest * (std::pow(ratio, rung) - 1)), mu));
  }
  return ladder;
}

class Lister {
 public:
  Lister(const HmcSpec& spec, const QuarkFacts& facts) : spec_(spec), facts_(facts) {}

  Candidates list(const Extents& lattice) && {
    add(spec_.gauge_term);
    all_.input = {{{gauge_candidate, spec_.gauge_term.level}}, spec_.integrator};
    std::set<std::string> split;
    for (const MonomialSpec& m : spec_.monomials) {
      all_.input.parts.push_back({add(m), m.level, takes_multigrid(m, lattice)});
      const std::string& quark = m.quark.name;
      if (split_of(m) == Split::in_rho && facts_.lowest_eigenvalue.contains(quark)) {
        if (split.insert(quark).second) add_rho_family(m.quark);
      } else if (split_of(m) == Split::by_poles && facts_.rational.contains(quark)) {
        if (split.insert(quark).second) add_pole_family(m.quark);
      } else {
        MonomialSpec kept = m;
        if (facts_.rational.contains(quark)) kept.quark.rational = facts_.rational.at(quark);
        const int candidate = facts_.rational.contains(quark) ? add(kept) : all_.input.parts.back().candidate;
        all_.families.push_back({1, {{{0, 1}, candidate}}});
      }
    }
    return std::move(all_);
  }

 private:
  int add(const MonomialSpec& monomial, double multigrid_slack = 1) {
    all_.multigrid_slacks.push_back(multigrid_slack);
    all_.monomials.push_back(monomial);
    return static_cast<int>(all_.monomials.size()) - 1;
  }

  // Each candidate takes its solver from the input's monomial that covers its rho.
  void add_rho_family(const Quark& quark) {
    const std::vector<MonomialSpec> given = members(spec_, quark.name, Split::in_rho);
    const std::vector<double> ladder = rho_ladder(facts_.lowest_eigenvalue.at(quark.name), quark.mu);
    Family family{static_cast<int>(ladder.size()), {}, true};
    for (int from = 0; from < family.last_node; ++from) {
      MonomialSpec m = std::ranges::max(given, {}, [&](const MonomialSpec& other) {
        return std::abs(other.rho[0]) <= std::abs(ladder[from]) ? std::abs(other.rho[0]) : -1;
      });
      m.denominator = quark;
      for (int to = from + 1; to <= family.last_node; ++to) {
        const bool is_det = to == family.last_node;
        if (!is_det && to - from > most_rungs_in_a_ratio) continue;
        m.type = is_det ? det_type : ratio_type;
        m.rho = {ladder[from], is_det ? 0 : ladder[to]};
        m.trace_log = is_det && trace_logs(given) == 1;
        const double lightest = std::sqrt(facts_.lowest_eigenvalue.at(quark.name)) + std::abs(ladder[from]);
        family.candidates[{from, to}] = add(m, std::max(cg_error_over_multigrid_error / lightest, 1.0));
      }
    }
    all_.families.push_back(family);
  }

  // The nodes run from the smallest shift up, like the ladder. The largest shifts are cheap, and stay
  // together.
  void add_pole_family(const Quark& quark) {
    const std::vector<MonomialSpec> given = members(spec_, quark.name, Split::by_poles);
    const RationalRange range = facts_.rational.at(quark.name);
    Family family{std::min(range.degree, most_pole_groups), {}};
    for (int from = 0; from < family.last_node; ++from) {
      MonomialSpec m = std::ranges::min(given, {}, [&](const MonomialSpec& other) {
        return other.poles[1] >= degree_of(quark) - 1 - from ? other.poles[1] : config::max_degree;
      });
      m.quark.rational = range;
      if (facts_.polynomial.contains(quark.name)) m.polynomial = facts_.polynomial.at(quark.name);
      for (int to = from + 1; to <= family.last_node; ++to) {
        m.poles = {to == family.last_node ? 0 : range.degree - to, range.degree - 1 - from};
        m.trace_log = m.poles[0] == 0 && trace_logs(given) == 1;
        family.candidates[{from, to}] = add(m);
      }
    }
    all_.families.push_back(family);
  }

  const HmcSpec& spec_;
  const QuarkFacts& facts_;
  Candidates all_;
};

}  // namespace

bool splits_in_rho(const HmcSpec& spec, const std::string& quark) {
  const std::vector<MonomialSpec> chain = members(spec, quark, Split::in_rho);
  std::multiset<double> numerators;
  std::multiset<double> denominators{0};
  for (const Factor& factor : factors_of(chain, quark, Factor::Kind::shifted))
    (factor.power > 0 ? numerators : denominators).insert(factor.rho);
  return numerators == denominators && trace_logs(chain) <= 1;
}

bool has_corrected_rational(const HmcSpec& spec, const std::string& quark) {
  std::vector<MonomialSpec> groups = members(spec, quark, Split::by_poles);
  std::ranges::sort(groups, {}, &MonomialSpec::poles);
  int next = 0;
  for (const MonomialSpec& m : groups) next = m.poles[0] == next ? m.poles[1] + 1 : -1;
  const std::size_t corrections = factors_of(spec.monomials, quark, Factor::Kind::correction).size();
  return !groups.empty() && next == degree_of(groups[0].quark) && corrections == 1 && trace_logs(groups) <= 1;
}

Candidates list_candidates(const HmcSpec& spec, const QuarkFacts& facts, const Extents& lattice) {
  return Lister(spec, facts).list(lattice);
}

int Candidates::narrowest_like(int candidate) const {
  for (const Family& family : families) {
    for (const auto& [nodes, member] : family.candidates) {
      if (member == candidate) return family.narrowest(nodes.first);
    }
  }
  return candidate;
}

double Candidates::multigrid_tolerance(int candidate) const {
  const double own = monomials[candidate].solver.force_tolerance;
  const double slack = multigrid_slacks[candidate];
  if (slack == 1) return own;
  const double lightest = cg_error_over_multigrid_error / slack;
  const double growth = 1 + (staleness - 1) / (1 + std::pow(lightest / stale_modes, 2));
  return std::min(tidy(own * slack / (reversible_excess_of_cg * growth)), loosest_tolerance);
}

bool takes_multigrid(const MonomialSpec& term, const Extents& lattice) {
  return term.type->work_space(term, {Partition{lattice}, on_gpu()}).multigrid;
}

HmcSpec realise(HmcSpec spec, const Candidates& candidates, const Plan& plan, const Extents& lattice) {
  spec.integrator = plan.integrator;
  spec.monomials.clear();
  for (const Part& part : plan.parts) {
    if (part.candidate == gauge_candidate) {
      spec.gauge_term.level = part.level;
      continue;
    }
    MonomialSpec m = candidates.monomials[part.candidate];
    m.name.clear();
    m.level = part.level;
    if (part.multigrid || takes_multigrid(m, lattice))
      m.solver.method = part.multigrid ? SolverMethod::multigrid : SolverMethod::cg;
    if (part.multigrid) m.solver.force_tolerance = candidates.multigrid_tolerance(part.candidate);
    spec.monomials.push_back(m);
  }
  return spec;
}

}  // namespace trefoil::tune
