// The inputs of tmLQCD's offline_measurement and invert, which become inputs of `trefoil measure`.
#include <fmt/core.h>

#include <algorithm>

#include "config/action.h"
#include "config/tmlqcd/conversion.h"
#include "keys/text.h"
#include "measure/reweighting.h"

namespace trefoil::config::tmlqcd {
namespace {

bool reweights(const Script& script) { return script.globals.yes("ComputeReweightingFactor", false); }

// The factor is the determinant at Kappa over that at Kappa2, so the keywords with a 2 are the simulated
// ones.
QuarkShift shift_of(const Block& block, Notes& notes) {
  if (!reweighting_keywords(block)) {
    block.refuse(block.type,
                 "only DETRATIO, CLOVERDETRATIORW, NDDETRATIO and NDCLOVERDETRATIO can be reweighted");
  }
  block.note_repeats(notes);
  QuarkShift shift{quark_of(block, block.type.find("CLOVER") != std::string::npos), {}};
  shift.from.is_doublet = block.type.starts_with("ND");
  if (shift.from.is_doublet) shift.from.rational = RationalRange{12, 0.01, 3};  // required, but not used
  shift.to = shift.from;
  shift.from.kappa = kappa_of(block, "Kappa2", "tmLQCD would take 0.125, whatever Kappa is");
  for (const auto& [quark, suffix] : {std::pair{&shift.to, ""}, std::pair{&shift.from, "2"}}) {
    const auto mass = [&block, kappa = quark->kappa, suffix = suffix](const std::string& keyword) {
      return twisted_mass(block, (keyword + suffix).c_str(), kappa);
    };
    quark->mu = mass("2KappaMu");
    quark->mu_sigma = mass("2KappaMuBar");
    quark->mu_delta = mass("2KappaEpsBar");
  }
  for (const char* keyword : {"Rho", "Rho2"}) {
    if (block.real(keyword, 0) != 0) notes.push_back(block.message(keyword, "is ignored, as in tmLQCD"));
  }
  return shift;
}

// A light and a heavy factor that follow each other share a monitor, whose weight is their product. It takes
// the tighter of their precisions.
void convert_reweighting(const Script& script, Input& input, Notes& notes) {
  ReweightingMonitor* monitor = nullptr;
  std::vector<std::string> quark_names;
  std::vector<std::string> monitor_names;
  for (const Block* block : script.all("Monomial")) {
    if (block->type == "GAUGE") continue;
    QuarkShift shift = shift_of(*block, notes);
    shift.from.name = shift.to.name = unused_name(shift.from.is_doublet ? "heavy" : "light", quark_names);
    quark_names.push_back(shift.from.name);
    input.quarks.push_back(shift.from);
    const double tolerance = tolerance_of(*block, "AcceptancePrecision", 1e-16);
    if (monitor == nullptr || monitor->shifts.size() == 2 ||
        monitor->shifts[0].from.is_doublet == shift.from.is_doublet) {
      monitor = &add_monitor<ReweightingMonitor>(input.monitors, 1);
      monitor->name = monitor_names.emplace_back(unused_name("target", monitor_names));
      monitor->samples = std::max(2, script.globals.integer("NoReweightingSamples", 10));
      monitor->solver = input.solver;
      monitor->solver.action_tolerance = tolerance;
    }
    monitor->solver.action_tolerance = std::min(monitor->solver.action_tolerance, tolerance);
    if (asks_for_multigrid(*block)) monitor->solver.method = SolverMethod::multigrid;
    monitor->shifts.push_back(shift);
    notes.push_back(block->message(
        block->type,
        fmt::format("becomes part of reweighting/{}, from kappa {} to {}. Its log_weight has the "
                    "opposite sign of the numbers in tmLQCD's files, and other noise",
                    monitor->name, shift.from.kappa, shift.to.kappa)));
  }
}

}  // namespace

bool is_offline(const Script& script) {
  return script.all("Integrator").empty() && (script.all("Monomial").empty() || reweights(script));
}

std::optional<std::string> reweighting_keywords(const Block& block) {
  const std::string common = fmt::format(
      "Timescale Name UseExternalLibrary Kappa Kappa2 ForcePrecision AcceptancePrecision "
      "CSGHistory CSGHistory2 MaxIter{}{}",
      solver_keywords, block.type.find("CLOVER") != std::string::npos ? " CSW Rho Rho2" : "");
  if (block.type == "DETRATIO" || block.type == "CLOVERDETRATIORW") return common + " 2KappaMu 2KappaMu2";
  if (block.type == "NDDETRATIO" || block.type == "NDCLOVERDETRATIO")
    return common + " 2KappaMuBar 2KappaEpsBar 2KappaMuBar2 2KappaEpsBar2";
  return std::nullopt;
}

void convert_offline(const Script& script, Input& input, Notes& notes) {
  const Block& globals = script.globals;
  if (globals.yes("UseStoutSmearing", false))
    globals.refuse("UseStoutSmearing", "stout smearing is not supported");
  input.makes_chain = false;
  convert_reweighting(script, input, notes);
  convert_measurements(script, input, notes);
  if (input.monitors.empty()) {
    globals.refuse("BeginIntegrator",
                   "the input has no such block, and neither a measurement nor a reweighting; trefoil does "
                   "not write propagators");
  }
  const Assignment* stem = globals.find("GaugeConfigInputFile");
  notes.push_back(globals.message(
      "Measurements", fmt::format("there is no integrator, so name the configurations: trefoil measure "
                                  "INPUT.yaml {}.*. No propagators are written",
                                  stem != nullptr ? stem->value : "conf")));
}

}  // namespace trefoil::config::tmlqcd
