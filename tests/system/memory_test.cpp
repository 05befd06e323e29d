// The memory that `check` announces, against the peak that a run logs.
#include "system/chain_fixture.h"

namespace trefoil::test {
namespace {

struct MemoryCase {
  const char* name;
  bool has_quarks;
  Words settings;
};

void PrintTo(const MemoryCase& each, std::ostream* out) { *out << each.name; }

class Memory : public ChainTest, public testing::WithParamInterface<MemoryCase> {};

// The size that follows `phrase`.
double mebibytes_after(const std::string& text, const std::string& phrase) {
  std::istringstream words(text.substr(text.find(phrase) + phrase.size()));
  double size = 0;
  std::string unit;
  words >> size >> unit;
  return size * (unit == "GiB" ? 1024 : unit == "KiB" ? 1.0 / 1024 : 1);
}

TEST_P(Memory, OfCheckIsThePeakOfTheRun) {
  // Large enough for the fields to outweigh the sums' few kilobytes, and with short solves.
  const Words common{"lattice.size=[4, 4, 4, 8]", length(1), "monitor={}", "integrator.length=0.01",
                     "solver.tolerance={force: 1e-3, action: 1e-5}"};
  const char* input = GetParam().has_quarks ? quarks : gauge;
  Words check = Words{"check", input} + backend_options();
  for (const std::string& setting : common + GetParam().settings) check = check + Words{"--set", setting};
  const Outcome checked = trefoil(check);
  ASSERT_TRUE(ends_with(checked, 0));
  ASSERT_TRUE(ends_with(run(input, {.settings = common + GetParam().settings}), 0));

  const double fields = mebibytes_after(checked.output, " GiB\n#   ");
  const double ratio = fields / mebibytes_after(read_file(folder / "out/trefoil.log"), "peak memory: ");
  RecordProperty("ratio", std::to_string(ratio));
  EXPECT_GE(ratio, 0.97);
  EXPECT_LE(ratio, 1.1);
  EXPECT_NEAR(mebibytes_after(checked.output, "Memory on each rank's GPU: about "), fields + 640, 5.2);
}

const Words light_only{"action.quarks.heavy=null", "action.monomials.3=null", "action.monomials.2=null"};
const Words one_det = light_only + Words{"action.monomials.1=null", "action.monomials.0.rho=0"};
const Words valence{"monitor.correlators={every: 1, quark: {kappa: 0.1, mu: 1.5}}"};
const Words multigrid{"solver.method=multigrid", "action.quarks.light={kappa: 0.14, csw: 1.2, mu: 0.05}",
                      "run.start=cold"};

INSTANTIATE_TEST_SUITE_P(
    Inputs, Memory,
    testing::ValuesIn(std::vector<MemoryCase>{
        {"Gauge", false, {}},
        {"GaugeWithFlow", false, {"monitor.flow={every: 1, max_time: 0.01}"}},
        {"GaugeWithGradientAndReversal",
         false,
         {"integrator.levels.0.scheme=2mnfg", "monitor.reversibility.every=1"}},
        {"GaugeWithValenceQuark", false, valence},
        {"Mesons", true,
         one_det +
             Words{"monitor.mesons={quarks: [light, {kappa: 0.1, mu: 2}], source: {point: [0, 0, 0, 0]}}"}},
        {"SmearedUnitaryMesons",
         true,
         {"monitor.mesons={quarks: [light, heavy], samples: 3, smearing: {ape: {steps: 1}, gaussian: {steps: "
          "1}}}"}},
        {"Reweighting", true, {"monitor.reweighting={to: {heavy: {mu_delta: 0.51}}, samples: 2}"}},
        {"LowModes", true,
         one_det + Words{"monitor.low_modes={quark: light, count: 10, solver: {tolerance: {action: 0.1}}}"}},
        {"OneDeterminant", true, one_det},
        {"OneDeterminantIn16Bits", true, one_det + Words{"solver.precision=half"}},
        {"RatioWithoutClover", true,
         light_only + Words{"action.quarks.light.csw=0", "solver.precision=single"}},
        {"RatioWithGradient", true,
         light_only + Words{"integrator.levels.1.scheme=2mnfg", "monitor.forces.every=1"}},
        {"RatioWithFlow", true,
         light_only + Words{"solver.precision=half", "monitor.flow={every: 1, max_time: 0.01}"}},
        {"RatioByMultigrid", true, light_only + multigrid},
        {"CorrelatorsByMultigrid", true,
         one_det + multigrid + Words{"monitor.correlators={every: 1, samples: 4}"}},
        {"AllQuarks", true, {}},
        {"AllQuarksIn16Bits", true, {"solver.precision=half", "monitor.spectrum.every=1"}},
        {"AllQuarksWithoutShortcuts", true, {"solver.shortcuts=false"}},
        {"AllQuarksWithHalosAndReversal", true, {"lattice.self_halo=[t]", "monitor.reversibility.every=1"}},
    }),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace trefoil::test
