// The global keywords, the libraries' blocks and the integrator.
#include <fmt/core.h>

#include <cmath>
#include <system_error>

#include "base/errors.h"
#include "config/keys.h"
#include "config/tmlqcd/conversion.h"
#include "keys/text.h"
#include "measure/trajectory_monitors.h"

namespace trefoil::config::tmlqcd {
namespace {

constexpr const char* keywords_outside_blocks =
    "T L LX LY LZ Measurements ThermalisationSweeps StartCondition GaugeConfigInputFile InitialStoreCounter "
    "NSave WriteCheckpoints GaugeConfigWritePrecision Seed RanluxdLevel ReproduceRandomNumbers ThetaT "
    "ThetaX ThetaY ThetaZ UseEvenOdd UseRelativePrecision ReversibilityCheck ReversibilityCheckIntervall "
    "Kappa 2KappaMu Bc "
    // The rest have no influence on the chain.
    "GaugeConfigReadPrecision DisableIOChecks DisableGaugeIOChecks EigenvaluePrecision 2KappaMuBar "
    "2KappaEpsBar CSW BarrierMonomialsConverge StrictResidualCheck DebugLevel NrXProcs NrYProcs NrZProcs "
    "OMPNumThreads NbCoresPerNode StdIOProcessor UseSloppyPrecision MixCGInnerEps MixCGMaxIter "
    "UseCompression GMRESMParameter GMRESDRNrEv GCRPreconditioner UsePreconditioning NoBlocksT NoBlocksX "
    "NoBlocksY "
    "NoBlocksZ DflFieldIter DflPolyIter CheckpointInterval RlxdStateInFile RlxdInputFile SourceFilename "
    "PropagatorFilename ReadSource SourceType SourceTimeSlice SourceLocation Indices NoSamples "
    "SplittedPropagator PropagatorType WritePropagatorFormat PropagatorComparison DisableSourceIOChecks "
    "NoEigenvalues ComputeEVs SubtractEVForCG ComputeReweightingFactor NoReweightingSamples "
    "UseStoutSmearing StoutRho StoutNoIterations";

int extent_of(const Block& globals, const char* keyword, const char* shared) {
  if (shared != nullptr && globals.integer(keyword, 0) == 0) keyword = shared;
  const int extent = globals.integer(keyword, 4);
  if (extent == 0 || extent % 2 != 0) globals.refuse(keyword, "every extent must be even, and not 0");
  return extent;
}

// Returns the name of the field that the counter points to.
std::optional<std::string> read_counter(const Block& globals, const std::filesystem::path& folder,
                                        RunSettings& run, Notes& notes) {
  const auto note = [&](const std::string& text) {
    notes.push_back(globals.message("InitialStoreCounter", text));
  };
  const Assignment* counter = globals.find("InitialStoreCounter");
  if (counter == nullptr) return std::nullopt;
  if (!same_word(counter->value, "readin")) {
    if (counter->integer() != 0) note("is dropped: trefoil numbers its configurations by trajectory");
    return std::nullopt;
  }
  const std::filesystem::path file = folder / "nstore_counter";
  std::error_code error;
  if (!std::filesystem::exists(file, error) && !error) {
    if (std::filesystem::exists(folder / ".nstore_counter", error)) {
      note(".nstore_counter is the name of before 2022, and is not read; rename it to go on from there");
    }
    note(fmt::format("there is no {}, so trajectories count from 0, as in tmLQCD", file.string()));
    return std::nullopt;
  }
  const std::vector<std::string> fields = words_of(read_text(file));
  if (fields.size() != 3) {
    throw InputError(file.string() + ":1: expected a store counter, a trajectory number and a file name");
  }
  run.first_trajectory = Assignment{"trajectory number", fields[1], file.string() + ":1"}.integer();
  note(
      fmt::format("nstore_counter gives trajectory {}; the chain ends {} trajectories later unless you raise "
                  "run.trajectories",
                  run.first_trajectory, run.trajectories));
  return fields[2];
}

void convert_run(const Block& globals, const std::filesystem::path& folder, RunSettings& run, Notes& notes) {
  run.trajectories = globals.integer("Measurements", 1);
  run.thermalise = globals.integer("ThermalisationSweeps", 0);
  run.save_every = globals.integer("NSave", 9);
  run.save_precision = globals.word("GaugeConfigWritePrecision", "32 64", "64") == "32" ? 32 : 64;
  run.checkpoint_every = globals.yes("WriteCheckpoints", true) ? 1 : 0;
  run.out_of_range = OutOfRange::warn;

  const std::optional<std::string> counted = read_counter(globals, folder, run, notes);
  const std::string condition = globals.word("StartCondition", "cold hot restart continue", "cold");
  run.start.kind = condition == "cold"  ? StartKind::cold
                   : condition == "hot" ? StartKind::hot
                                        : StartKind::file;
  if (run.start.kind != StartKind::file) return;
  const Assignment* given = globals.find("GaugeConfigInputFile");
  if (given != nullptr && given->value.find_first_of(" \"'") != std::string::npos) {
    given->refuse("expected a file name without blanks or quotes, but found " + shown(given->value));
  }
  run.start.file = folder / counted.value_or(given != nullptr ? given->value : "conf");
  if (std::error_code error; !std::filesystem::exists(run.start.file, error)) {
    notes.push_back(
        globals.message("StartCondition", fmt::format("{} does not exist yet", run.start.file.string())));
  }
}

void check_libraries(const Script& script, double theta_t, Notes& notes) {
  for (const Block& block : script.blocks) {
    if (block.kind == "Monomial" || block.kind == "Integrator" || block.kind == "Measurement" ||
        block.kind == "Operator") {
      continue;
    }
    const std::string boundary = block.word("FermionBC", "theta pbc apbc", "theta");
    if (boundary != "theta" && std::abs(theta_t) != (boundary == "apbc" ? 1 : 0)) {
      block.refuse("FermionBC", fmt::format("{} contradicts ThetaT = {}", boundary, theta_t));
    }
    notes.push_back(fmt::format("{}: the {} block is dropped: trefoil sets up its own solvers", block.origin,
                                block.kind));
  }
}

Scheme scheme_of(const Block& block, int level) {
  const std::string type =
      block.word(fmt::format("Type{}", level), "LEAPFROG 2MN 2MNPOSITION OMF4 2MNFG", "2MN");
  if (type == "LEAPFROG") return Scheme::leapfrog;
  if (type == "2MNPOSITION") return Scheme::two_mn_position;
  if (type == "2MNFG") return Scheme::two_mn_fg;
  return type == "OMF4" ? Scheme::omf4 : Scheme::two_mn;
}

IntegratorLevel level_of(const Block& block, int number, Scheme outermost, Notes& notes) {
  const std::string type = fmt::format("Type{}", number);
  const std::string steps = fmt::format("IntegrationSteps{}", number);
  const std::string lambda = fmt::format("Lambda{}", number);
  IntegratorLevel level{scheme_of(block, number), block.require(steps, "every timescale needs it").integer(),
                        block.real(lambda, 0.1938)};
  if (level.steps == 0) block.refuse(steps, "must be at least 1");
  if (outermost == Scheme::two_mn_position && level.scheme != outermost) {
    level.scheme = outermost;
    notes.push_back(
        block.message(type, "becomes 2MNPOSITION, which tmLQCD extends from the outermost timescale to all"));
  }
  if (level.scheme == Scheme::two_mn_position && outermost != level.scheme) {
    block.refuse(
        type, "tmLQCD integrates 2MNPOSITION wrongly below another scheme, so there is no run to reproduce");
  }
  if (level.scheme == Scheme::two_mn_fg && std::abs(level.lambda - 1.0 / 6) > 1e-4) {
    notes.push_back(block.message(
        lambda,
        fmt::format("{} is kept, as in tmLQCD, but 2MNFG is of fourth order only with 1/6", level.lambda)));
  }
  return level;
}

}  // namespace

std::string global_keywords() { return keywords_outside_blocks; }

std::string integrator_keywords() {
  std::string keywords = "NumberOfTimescales Tau MonitorForces";
  for (int i = 0; i < max_levels; ++i) keywords += fmt::format(" Type{0} IntegrationSteps{0} Lambda{0}", i);
  return keywords;
}

void convert_globals(const Script& script, const std::filesystem::path& folder, Input& input, Notes& notes) {
  const Block& globals = script.globals;
  globals.note_repeats(notes);
  if (!globals.yes("UseEvenOdd", true) && !is_offline(script)) {
    globals.refuse("UseEvenOdd", "monomials without even-odd preconditioning are not supported");
  }
  if (globals.yes("Bc", false)) globals.refuse("Bc", "Schroedinger functional boundaries are not supported");

  input.lattice.size = {extent_of(globals, "LX", "L"), extent_of(globals, "LY", "L"),
                        extent_of(globals, "LZ", "L"), extent_of(globals, "T", nullptr)};
  input.hmc.theta = {globals.real("ThetaX", 0), globals.real("ThetaY", 0), globals.real("ThetaZ", 0),
                     globals.real("ThetaT", 0)};
  input.solver.relative = globals.yes("UseRelativePrecision", false);
  input.random = {.generator = Generator::ranlux,
                  .seed = static_cast<std::uint64_t>(globals.integer("Seed", 123456)),
                  .ranlux_level = globals.word("RanluxdLevel", "1 2", "1") == "2" ? 2 : 1};
  if (globals.yes("ReversibilityCheck", false)) {
    add_monitor<ReversibilityMonitor>(input.monitors, globals.integer("ReversibilityCheckIntervall", 100));
  }
  if (!is_offline(script)) convert_run(globals, folder, input.run, notes);
  check_libraries(script, input.hmc.theta[time_direction], notes);
}

void convert_integrator(const Script& script, Input& input, Notes& notes) {
  const std::vector<const Block*> parts = script.all("Integrator");
  if (parts.empty()) script.globals.refuse("BeginIntegrator", "the input has no such block");
  Block block{"Integrator", "", parts[0]->origin};
  for (const Block* part : parts) {
    block.assignments.insert(block.assignments.end(), part->assignments.begin(), part->assignments.end());
  }
  block.note_repeats(notes);

  const int levels = block.require("NumberOfTimescales", "it has no default").integer();
  if (levels < 1 || levels > max_levels) block.refuse("NumberOfTimescales", "must be from 1 to 10");
  Integrator& integrator = input.hmc.integrator;
  integrator.length = block.real("Tau", 1);
  for (int i = 0; i < levels; ++i)
    integrator.levels.push_back(level_of(block, i, scheme_of(block, levels - 1), notes));
  if (block.yes("MonitorForces", false)) add_monitor<ForcesMonitor>(input.monitors, 1);
}

}  // namespace trefoil::config::tmlqcd
