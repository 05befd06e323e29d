// The online measurements, and the operator that the correlators use.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/tmlqcd/conversion.h"
#include "keys/text.h"
#include "measure/correlators.h"
#include "measure/gauge_monitors.h"

namespace trefoil::config::tmlqcd {
namespace {

// Under the name of the sea quark with the same parameters, if there is one.
Quark named_like_sea_quark(const Quark& quark, const Input& input) {
  const auto sea = std::find_if(input.quarks.begin(), input.quarks.end(),
                                [&](const Quark& q) { return same_quark(q, quark); });
  return sea != input.quarks.end() ? *sea : quark;
}

void convert_correlators(const Block& block, const Script& script, int every, Input& input, Notes& notes) {
  const std::vector<const Block*> operators = script.all("Operator");
  if (operators.empty() || !operator_keywords(*operators[0])) {
    notes.push_back(block.message(
        block.type, "is dropped, as in tmLQCD: the first operator is not WILSON, TMWILSON or CLOVER"));
    return;
  }
  const Block& dirac = *operators[0];
  dirac.note_repeats(notes);
  Quark quark = quark_of(dirac, dirac.type == "CLOVER");
  quark.mu = twisted_mass(dirac, "2KappaMu", quark.kappa);

  auto& c = add_monitor<CorrelatorMonitor>(input.monitors, every);
  c.solver = input.solver;
  c.quark = named_like_sea_quark(quark, input);
  c.samples = block.integer("NoSamples", 1);
  c.all_time_slices = block.yes("AllTimeSlices", false);
  c.solver.action_tolerance = tolerance_of(dirac, "SolverPrecision", 1e-15);
  if (asks_for_multigrid(dirac)) c.solver.method = SolverMethod::multigrid;
}

// tmLQCD takes the global parameters here, and no clover term.
PionNormMonitor& convert_pion_norm(const Block& block, const Block& globals, int every, Input& input,
                                   Notes& notes) {
  Quark quark;
  quark.kappa = globals.real("Kappa", 0.125);
  quark.mu = twisted_mass(globals, "2KappaMu", quark.kappa);
  auto& p = add_monitor<PionNormMonitor>(input.monitors, every);
  p.solver = input.solver;
  p.quark = named_like_sea_quark(quark, input);
  p.solver.relative = true;
  p.solver.action_tolerance = SolverSettings{}.action_tolerance;
  if (std::any_of(input.quarks.begin(), input.quarks.end(),
                  [](const Quark& q) { return q.rational.has_value(); })) {
    notes.push_back(block.message(
        block.type, "takes the global Kappa and 2KappaMu; in tmLQCD a rational monomial can overwrite them"));
  }
  return p;
}

}  // namespace

std::optional<std::string> measurement_keywords(const Block& block) {
  const std::string common = "Frequency UseExternalLibrary";
  if (block.type == "CORRELATORS" || block.type == "PIONNORM")
    return common + " NoSamples AllTimeSlices MaxSolverIterations";
  if (block.type == "GRADIENTFLOW") return common + " StepSize MaxFlowTime";
  if (block.type == "POLYAKOVLOOP") return common + " Direction";
  if (block.type == "ORIENTEDPLAQUETTES") return common;
  return std::nullopt;
}

std::optional<std::string> operator_keywords(const Block& block) {
  if (block.type != "WILSON" && block.type != "TMWILSON" && block.type != "CLOVER") return std::nullopt;
  std::string keywords = fmt::format(
      "Kappa SolverPrecision SolverRelativePrecision UseEvenOdd AddDownPropagator "
      "PropagatorPrecision WritePropagator ExtraMasses{}{}{}",
      solver_keywords, block.type == "WILSON" ? "" : " 2KappaMu", block.type == "CLOVER" ? " CSW" : "");
  for (const Assignment& a : block.assignments) {
    if (same_word(a.keyword.substr(0, 5), "EigCG")) keywords += " " + a.keyword;
  }
  return keywords;
}

void convert_measurements(const Script& script, Input& input, Notes& notes) {
  MonitorList& monitors = input.monitors;
  PionNormMonitor* pion_norm = nullptr;
  std::set<std::string> seen;
  for (const Block* block : script.all("Measurement")) {
    if (!measurement_keywords(*block)) {
      block->refuse(
          "BeginMeasurement",
          "expected CORRELATORS, PIONNORM, GRADIENTFLOW, POLYAKOVLOOP or ORIENTEDPLAQUETTES, but found " +
              shown(block->type));
    }
    block->note_repeats(notes);
    const int every = input.makes_chain ? block->integer("Frequency", 10) : 1;
    const std::string direction = block->word("Direction", "0 3", "0");
    if (every == 0) continue;
    if (!seen.insert(block->type + direction).second) {
      block->refuse(block->type, "a second measurement that writes to the same files is not supported");
    }
    if (block->type == "CORRELATORS") {
      convert_correlators(*block, script, every, input, notes);
      if (pion_norm != nullptr)
        pion_norm->before_correlators = find_monitor<CorrelatorMonitor>(monitors) != nullptr;
    }
    if (block->type == "PIONNORM")
      pion_norm = &convert_pion_norm(*block, script.globals, every, input, notes);
    if (block->type == "POLYAKOVLOOP")
      add_monitor<PolyakovMonitor>(monitors, every).direction = direction == "0" ? time_direction : 2;
    if (block->type == "ORIENTEDPLAQUETTES") add_monitor<OrientedPlaquettesMonitor>(monitors, every);
    if (block->type == "GRADIENTFLOW") {
      auto& flow = add_monitor<FlowMonitor>(monitors, every);
      flow.step = block->real("StepSize", flow.step);
      flow.max_time = block->real("MaxFlowTime", flow.max_time);
    }
  }
}

}  // namespace trefoil::config::tmlqcd
