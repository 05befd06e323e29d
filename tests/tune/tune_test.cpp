// Tuning, reporting and comparing on real, very small chains.
#include "tune/tune.h"

#include "analysis/chains.h"
#include "analysis/compare/compare.h"
#include "analysis/report/page.h"
#include "io/file.h"
#include "profile/profile.h"
#include "run/chain.h"
#include "tune/acceptance.h"
#include "tune/survey.h"

namespace trefoil::tune {
namespace {

constexpr const char* wasteful_input = R"(
lattice: {size: [2, 2, 2, 4]}
action:
  gauge: {type: wilson, beta: 5.6}
  quarks:
    light: {kappa: 0.12, csw: 0, mu: 0.3}
    heavy: {kappa: 0.12, csw: 0, mu_sigma: 0.9, mu_delta: 0.3, rational: {degree: 8, range: [1e-5, 5]}}
  monomials:
    - {type: det, quark: light, level: 1}
    - {type: rational, quark: heavy, poles: [0, 7], level: 1}
    - {type: correction, quark: heavy}
integrator:
  levels: [{scheme: 2mn, steps: 1}, {scheme: 2mn, steps: 16}]
run: {trajectories: 6, thermalise: 4, seed: 3, checkpoint_every: 0}
monitor:
  forces: {every: 1}
  spectrum: {every: 2}
)";

void run_to_the_end(const Input& input, const std::filesystem::path& folder) {
  StopConditions stop;
  ASSERT_EQ(run_chain(input, folder, stop), ExitCode::done);
}

// Counts the kernels' operations, so that the plan does not depend on the machine or its load.
double counted_seconds() {
  double flops = 0;
  for (const profile::Entry& entry : profile::report().tree) flops += entry.flops_per_call * entry.calls;
  return flops / 1e9;
}

TEST(Tune, ContinuesTheChainWithFewerIterations) {
  const test::RunFolder folder;
  const Input input = parse_input(wasteful_input);
  run_to_the_end(input, folder.path());
  const std::string checkpoint = read_file(folder.path() / "conf.save");

  Options options;
  options.budget = 1;
  options.clock = counted_seconds;
  Input tuned = tune(input, folder.path(), options).input;
  EXPECT_EQ(read_file(folder.path() / "conf.save"), checkpoint);
  EXPECT_EQ(tuned.hmc.integrator.length, 1);

  tuned.run.trajectories = 22;
  run_to_the_end(tuned, folder.path());
  const analysis::RunData run = analysis::read_run(folder.path());
  const History iterations = run.table.history(&TrajectoryRow::total_iterations);
  EXPECT_LT(iterations.values.back(), 0.7 * iterations.values[5]);
  EXPECT_GT(acceptance_from(run.dh().from(6).values).value, 0.6);

  EXPECT_EQ(run.details.last_without_accept_step, 3);
  EXPECT_EQ(run.monitors.spectra.at(0).name, "heavy");
  const analysis::Summary summary = summarise(run, {});
  const std::string page = report_page(run, summary, examine(run, summary));
  for (const char* title : {"Time by monomial", "Largest force", "Spectrum of heavy", "Profile"}) {
    EXPECT_NE(page.find(title), std::string::npos) << title;
  }
}

TEST(Tune, TheModelPredictsTheVarianceOfDh) {
  Input input = parse_input(R"(
lattice: {size: [4, 4, 2, 2]}
action: {gauge: {type: wilson, beta: 5.6}}
integrator: {levels: [{scheme: 2mn, steps: 6}]}
)");
  Workbench bench(input, "no such folder");
  bench.thermalise(input.hmc, INFINITY);
  const Candidates candidates = list_candidates(input.hmc, {});
  Survey survey(candidates, input.hmc.gauge);
  for (int sample = 0; sample < 10; ++sample) {
    bench.advance(input.hmc);
    survey.sample(bench);
  }
  const Model model = survey.model(1);
  for (const IntegratorLevel level : {IntegratorLevel{Scheme::leapfrog, 14, 0},
                                      {Scheme::two_mn, 6, 0.19},
                                      {Scheme::two_mn, 6, 0.23},
                                      {Scheme::two_mn_fg, 4, 1.0 / 6},
                                      {Scheme::omf4, 3, 0}}) {
    input.hmc.integrator.levels = {level};
    std::vector<double> dh(80);
    for (double& value : dh) value = bench.advance(input.hmc).dh;
    const double predicted = model.predict({candidates.input.parts, input.hmc.integrator}, {}).variance;
    const double measured = variance_at_acceptance(acceptance_from(dh).value);
    EXPECT_LT(std::abs(std::log(predicted / measured)), std::log(3)) << level.steps << " steps";
  }
}

TEST(Compare, SeesBeyondTheDigitsOfOutputData) {
  const test::RunFolder folder;
  std::vector<TrajectoryTable> tables;
  for (const double plaquette : {0.5, 0.5 + 1e-15}) {
    const std::string name = std::to_string(tables.size());
    std::filesystem::create_directory(folder.path() / name);
    folder.write(name + "/output.data", "0 0.500000000000 0 1 1 2\n1 0.6 0 1 1 2\n");
    RunFileUpdate update;
    update.add("plaquette", 0, plaquette);
    update.apply(folder.path() / name / "run.h5");
    tables.push_back(read_trajectories(folder.path() / name));
  }
  EXPECT_EQ(analysis::compare_chains(tables[0], tables[1], {.exact = true}).verdict,
            analysis::Agreement::identical);
  restore_all_bits(tables[0], folder.path() / "0", tables[1], folder.path() / "1");
  EXPECT_EQ(analysis::compare_chains(tables[0], tables[1], {.exact = true}).verdict,
            analysis::Agreement::differs);
}

}  // namespace
}  // namespace trefoil::tune
