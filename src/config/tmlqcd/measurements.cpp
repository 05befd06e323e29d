// The online measurements, and the operator that the correlators use.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/tmlqcd/conversion.h"
#include "keys/text.h"

namespace trefoil::config::tmlqcd {
namespace {

// Under the name of the sea quark with the same parameters, if there is one.
Quark valence_quark(const Quark& quark, const Input& input) {
  const auto sea = std::find_if(input.quarks.begin(), input.quarks.end(),
                                [&](const Quark& q) { return same_quark(q, quark); });
  return sea != input.quarks.end() ? *sea : quark;
}

void convert_correlators(const Block& block, const Script& script, int every, Input& input, Notes& notes) {
  const std::vector<const Block*> operators = script.all("Operator");
  const std::string type = operators.empty() ? "" : operators[0]->type;
  if (type != "WILSON" && type != "TMWILSON" && type != "CLOVER") {
    notes.push_back(block.message(
        block.type, "is dropped, as in tmLQCD: the first operator is not WILSON, TMWILSON or CLOVER"));
    return;
  }
  Block dirac = *operators[0];
  std::erase_if(dirac.assignments,
                [](const Assignment& a) { return same_word(a.keyword.substr(0, 5), "EigCG"); });
  dirac.check_keywords(
      fmt::format("Kappa SolverPrecision SolverRelativePrecision UseEvenOdd AddDownPropagator "
                  "PropagatorPrecision WritePropagator ExtraMasses{}{}{}",
                  solver_keywords, type == "WILSON" ? "" : " 2KappaMu", type == "CLOVER" ? " CSW" : ""),
      notes);
  Quark quark = quark_of(dirac, type == "CLOVER");
  quark.mu = twisted_mass(dirac, "2KappaMu", quark.kappa);

  CorrelatorMonitor& c = input.monitors.correlators;
  c.every = every;
  c.quark = valence_quark(quark, input);
  c.samples = block.integer("NoSamples", 1);
  c.all_time_slices = block.yes("AllTimeSlices", false);
  c.solver.action_tolerance = tolerance_of(dirac, "SolverPrecision", 1e-15);
  if (asks_for_multigrid(dirac)) c.solver.method = SolverMethod::multigrid;
}

// tmLQCD takes the global parameters here, and no clover term.
void convert_pion_norm(const Block& block, const Block& globals, int every, Input& input, Notes& notes) {
  Quark quark;
  quark.kappa = globals.real("Kappa", 0.125);
  quark.mu = twisted_mass(globals, "2KappaMu", quark.kappa);
  PionNormMonitor& p = input.monitors.pion_norm;
  p.every = every;
  p.quark = valence_quark(quark, input);
  p.solver.relative = true;
  p.solver.action_tolerance = SolverSettings{}.action_tolerance;
  p.before_correlators = input.monitors.correlators.every == 0;
  if (std::any_of(input.quarks.begin(), input.quarks.end(),
                  [](const Quark& q) { return q.rational.has_value(); })) {
    notes.push_back(block.message(
        block.type, "takes the global Kappa and 2KappaMu; in tmLQCD a rational monomial can overwrite them"));
  }
}

std::string measurement_keywords(const Block& block) {
  if (block.type == "CORRELATORS" || block.type == "PIONNORM")
    return " NoSamples AllTimeSlices MaxSolverIterations";
  if (block.type == "GRADIENTFLOW") return " StepSize MaxFlowTime";
  if (block.type == "POLYAKOVLOOP") return " Direction";
  if (block.type == "ORIENTEDPLAQUETTES") return "";
  block.refuse(
      "BeginMeasurement",
      "expected CORRELATORS, PIONNORM, GRADIENTFLOW, POLYAKOVLOOP or ORIENTEDPLAQUETTES, but found " +
          shown(block.type));
}

}  // namespace

void convert_measurements(const Script& script, Input& input, Notes& notes) {
  MonitorSettings& monitors = input.monitors;
  monitors.correlators.solver = input.solver;
  monitors.pion_norm.solver = input.solver;
  std::set<std::string> seen;
  for (const Block* block : script.all("Measurement")) {
    block->check_keywords("Frequency UseExternalLibrary" + measurement_keywords(*block), notes);
    const int every = block->integer("Frequency", 10);
    const std::string direction = block->word("Direction", "0 3", "0");
    if (every == 0) continue;
    if (!seen.insert(block->type + direction).second) {
      block->refuse(block->type, "a second measurement that writes to the same files is not supported");
    }
    if (block->type == "CORRELATORS") convert_correlators(*block, script, every, input, notes);
    if (block->type == "PIONNORM") convert_pion_norm(*block, script.globals, every, input, notes);
    if (block->type == "POLYAKOVLOOP")
      monitors.polyakov.push_back({every, direction == "0" ? time_direction : 2});
    if (block->type == "ORIENTEDPLAQUETTES") monitors.oriented_plaquettes_every = every;
    if (block->type == "GRADIENTFLOW") {
      monitors.flow = {every, block->real("StepSize", 0.01), block->real("MaxFlowTime", 9.99)};
    }
  }
  monitors.pion_norm.before_correlators &= monitors.correlators.every > 0;
}

}  // namespace trefoil::config::tmlqcd
