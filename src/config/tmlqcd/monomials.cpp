// The monomials, and the quarks that they imply.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "config/action.h"
#include "config/tmlqcd/conversion.h"
#include "keys/text.h"
#include "measure/spectrum.h"

namespace trefoil::config::tmlqcd {
namespace {

constexpr std::size_t max_monomial_blocks = 30;
constexpr std::string_view monomial_types =
    "GAUGE DET DETRATIO CLOVERDET CLOVERDETRATIO RAT CLOVERRAT NDRAT NDCLOVERRAT RATCOR CLOVERRATCOR "
    "NDRATCOR NDCLOVERRATCOR";

// The parts of a type's name, as in ND-CLOVER-RAT-COR.
struct Kind {
  const TermType* type;
  bool rational;
  bool clover;
  bool doublet;
};

Kind kind_of(const Block& block) {
  const auto is_among = [&block](const std::vector<std::string>& types) {
    return std::find(types.begin(), types.end(), block.type) != types.end();
  };
  if (is_among(words_of("POLY POLYDETRATIO NDPOLY NDCLOVER"))) {
    block.refuse(block.type, "polynomial monomials are not supported; use RAT, NDRAT or NDCLOVERRAT");
  }
  if (is_among(words_of("NDDETRATIO NDCLOVERDETRATIO CLOVERDETRATIORW"))) {
    block.refuse(block.type,
                 "reweighting monomials need an input of their own, without an integrator and with "
                 "ComputeReweightingFactor = yes");
  }
  const std::vector<std::string> types = words_of(monomial_types);
  if (!is_among(types)) {
    block.refuse("BeginMonomial", fmt::format("unknown type {}; did you mean {}?", shown(block.type),
                                              nearest(block.type, types)));
  }
  const std::string_view name = block.type;
  const bool clover = name.find("CLOVER") != std::string::npos;
  if (name.ends_with("DET") || name.ends_with("RATIO"))
    return {name.ends_with("DET") ? det_type : ratio_type, false, clover, false};
  return {name.ends_with("RAT") ? rational_type : correction_type, true, clover, name.starts_with("ND")};
}

std::string keywords_of(const Kind& kind) {
  std::string keywords =
      "Timescale Name UseExternalLibrary Kappa ForcePrecision AcceptancePrecision CSGHistory CSGHistory2";
  keywords += solver_keywords;
  keywords += kind.doublet ? " 2KappaMuBar 2KappaEpsBar" : " 2KappaMu";
  if (kind.clover) keywords += " CSW";
  if (kind.rational) {
    keywords +=
        " StildeMin StildeMax DegreeOfRational Cmin Cmax ComputeEVFreq UseExternalEigSolver EigSolverPolyMin"
        " EigSolverPolyMax EigSolverPolynomialDegree EigSolverKrylovSubspaceSize";
    return kind.clover && kind.type == rational_type ? keywords + " AddTrLog" : keywords;
  }
  keywords += kind.clover ? " Rho" : " Kappa2 2KappaMu2";
  if (kind.type == ratio_type) {
    keywords +=
        " HB_Solver HB_MaxSolverIterations HB_UseExternalInverter HB_UseSloppyPrecision HB_UseCompression";
    if (kind.clover) keywords += " Rho2";
  }
  return keywords;
}

int timescale_of(const Block& block, const Integrator& integrator) {
  const int level = block.integer("Timescale", 1);
  if (static_cast<std::size_t>(level) >= integrator.levels.size()) {
    block.refuse(
        "Timescale",
        fmt::format("{}{} is not below NumberOfTimescales, so tmLQCD would drop this {} from the action",
                    block.find("Timescale") != nullptr ? "" : "the default of ", level, block.type));
  }
  return level;
}

void convert_gauge(const Block& block, HmcSpec& hmc, Notes& notes) {
  block.note_repeats(notes);
  double c1 = 0;
  bool has_rectangles = false;
  // These three overwrite one another in the order written.
  for (const Assignment& a : block.assignments) {
    if (same_word(a.keyword, "RectangleCoefficient")) c1 = a.real();
    if (same_word(a.keyword, "UseRectangleStaples")) has_rectangles = a.yes();
    const std::string type = same_word(a.keyword, "Type") ? a.word("Wilson tlsym Iwasaki DBW2 user") : "user";
    if (type == "user") continue;
    c1 = type == "tlsym" ? -0.083333333 : type == "Iwasaki" ? -0.331 : type == "DBW2" ? -1.4088 : 0;
    has_rectangles = type != "Wilson";
  }
  if (c1 != 0 && !has_rectangles) {
    notes.push_back(block.message("UseRectangleStaples", "is off, so there are no rectangles, as in tmLQCD"));
  }
  hmc.gauge = {
      .beta = block.real("Beta", 6), .c1 = has_rectangles ? c1 : 0, .anisotropy = block.real("Lambda", 0)};
  hmc.gauge_term.level = timescale_of(block, hmc.integrator);
}

void convert_determinant(const Block& block, const Kind& kind, MonomialSpec& m) {
  m.quark.mu = twisted_mass(block, "2KappaMu", m.quark.kappa);
  m.denominator = m.quark;
  m.rho = {block.real("Rho", 0), block.real("Rho2", 0)};
  m.trace_log = kind.type == det_type && m.quark.csw != 0;
  if (kind.type == ratio_type && !kind.clover) {
    m.denominator.kappa = block.require("Kappa2", "tmLQCD would take 0.125, whatever Kappa is").real();
    m.denominator.mu = twisted_mass(block, "2KappaMu2", m.denominator.kappa);
  }
  if (asks_for_multigrid(block)) m.solver.method = SolverMethod::multigrid;
}

void convert_rational(const Block& block, const Kind& kind, MonomialSpec& m, Notes& notes) {
  const RationalRange range{block.integer("DegreeOfRational", 12), block.real("StildeMin", 0.01),
                            block.real("StildeMax", 3)};
  if (range.degree < 1 || range.degree > max_degree) {
    block.refuse("DegreeOfRational", fmt::format("must be from 1 to {}", max_degree));
  }
  m.quark.rational = range;
  m.quark.is_doublet = kind.doublet;
  m.quark.mu_sigma = twisted_mass(block, "2KappaMuBar", m.quark.kappa);
  m.quark.mu_delta = twisted_mass(block, "2KappaEpsBar", m.quark.kappa);
  m.denominator = m.quark;
  if (block.real("2KappaMu", 0) != 0)
    notes.push_back(block.message("2KappaMu", "is ignored for one flavour, as in tmLQCD"));
  if (asks_for_multigrid(block)) notes.push_back(block.message("Solver", "becomes multi-shift CG"));
  if (kind.type == correction_type) return;
  m.poles = {block.integer("Cmin", 0), block.integer("Cmax", 11)};
  if (m.poles[0] > m.poles[1] || m.poles[1] >= range.degree) {
    block.refuse(
        "Cmax",
        fmt::format("the poles {} to {} are no part of 0 to {}; the defaults are 0 and 11 for any degree",
                    m.poles[0], m.poles[1], range.degree - 1));
  }
  m.trace_log = block.yes("AddTrLog", false) && m.quark.csw != 0;
}

MonomialSpec convert_fermions(const Block& block, const Input& input, Notes& notes) {
  const Kind kind = kind_of(block);
  block.note_repeats(notes);
  MonomialSpec m;
  m.type = kind.type;
  m.level = timescale_of(block, input.hmc.integrator);
  m.quark = quark_of(block, kind.clover);
  m.solver = input.solver;
  if (kind.type != correction_type) m.solver.force_tolerance = tolerance_of(block, "ForcePrecision", 1e-7);
  m.solver.action_tolerance = tolerance_of(block, "AcceptancePrecision", 1e-16);
  if (kind.rational) {
    convert_rational(block, kind, m, notes);
  } else {
    convert_determinant(block, kind, m);
  }

  std::vector<std::string> taken{gauge_name};
  for (const MonomialSpec& other : input.hmc.monomials) taken.push_back(other.name);
  const Assignment* name = block.find("Name");
  const std::string wanted = name != nullptr ? name->value : block.type;
  m.name = unused_name(wanted, taken);
  if (!is_name(m.name)) block.refuse("Name", "expected letters, digits and _, but found " + shown(wanted));
  if (name != nullptr && m.name != wanted)
    notes.push_back(block.message("Name", "becomes " + m.name + ", to be unique"));
  return m;
}

// tmLQCD repeats the parameters in each monomial. Equal ones become one quark, named lightest first.
void gather_quarks(Input& input) {
  std::vector<Quark*> uses;
  for (MonomialSpec& m : input.hmc.monomials) uses.insert(uses.end(), {&m.quark, &m.denominator});
  std::stable_sort(uses.begin(), uses.end(), [](const Quark* a, const Quark* b) {
    const auto rank = [](const Quark* q) {
      return std::tuple(q->is_doublet, q->rational.has_value(), -q->kappa, std::abs(q->mu));
    };
    return rank(a) < rank(b);
  });
  std::vector<std::string> taken;
  for (Quark* use : uses) {
    const auto known = std::find_if(input.quarks.begin(), input.quarks.end(),
                                    [use](const Quark& q) { return same_quark(q, *use); });
    if (known != input.quarks.end()) {
      use->name = known->name;
      continue;
    }
    use->name = unused_name(use->is_doublet ? "heavy" : use->rational ? "single" : "light", taken);
    taken.push_back(use->name);
    input.quarks.push_back(*use);
  }
}

void convert_spectra(const std::vector<const Block*>& blocks, Input& input) {
  auto& spectrum = add_monitor<SpectrumMonitor>(input.monitors, 0);
  auto next = input.hmc.monomials.begin();
  for (std::size_t position = 0; position < blocks.size(); ++position) {
    if (blocks[position]->type == "GAUGE") continue;
    const MonomialSpec& m = *next++;
    const int every = blocks[position]->integer("ComputeEVFreq", 0);
    // The corrections of one flavour ignore the keyword.
    if (every == 0 || (m.type == correction_type && !m.quark.is_doublet)) continue;
    if (spectrum.series.empty()) spectrum.every = every;
    spectrum.series.push_back({every, m.quark, static_cast<int>(position)});
  }
}

}  // namespace

std::optional<std::string> monomial_keywords(const Block& block) {
  if (block.type == "GAUGE")
    return "Timescale Name UseExternalLibrary Beta Type RectangleCoefficient UseRectangleStaples Lambda";
  if (std::ranges::count(words_of(monomial_types), block.type) == 0) return std::nullopt;
  return keywords_of(kind_of(block));
}

void convert_monomials(const Script& script, Input& input, Notes& notes) {
  const std::vector<const Block*> blocks = script.all("Monomial");
  if (blocks.empty() || blocks.size() > max_monomial_blocks) {
    script.globals.refuse("BeginMonomial",
                          fmt::format("the input needs 1 to {} such blocks", max_monomial_blocks));
  }
  bool has_gauge = false;
  for (const Block* block : blocks) {
    if (block->type == "GAUGE") {
      if (has_gauge) block->refuse("GAUGE", "there can be only one such monomial");
      has_gauge = true;
      convert_gauge(*block, input.hmc, notes);
      continue;
    }
    const MonomialSpec& m = input.hmc.monomials.emplace_back(convert_fermions(*block, input, notes));
    if (input.hmc.monomials.size() == 1) {
      input.solver.force_tolerance = m.solver.force_tolerance;
      input.solver.action_tolerance = m.solver.action_tolerance;
    }
  }
  if (!has_gauge) notes.push_back(script.globals.message("GAUGE", "there is no such monomial, so beta is 0"));
  gather_quarks(input);
  convert_spectra(blocks, input);
}

}  // namespace trefoil::config::tmlqcd
