// Tuning, reporting and comparing on real, very small chains.
#include "tune/tune.h"

#include "analysis/chains.h"
#include "analysis/compare/compare.h"
#include "analysis/page/page.h"
#include "base/errors.h"
#include "io/file.h"
#include "profile/profile.h"
#include "run/chain.h"
#include "tune/acceptance.h"
#include "tune/profiles.h"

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

double cost_of_chain(const Input& input, const std::filesystem::path& folder) {
  const double before = counted_seconds();
  run_to_the_end(input, folder);
  return counted_seconds() - before;
}

double acceptance_of(const std::vector<double>& dh) {
  double total = 0;
  for (const double value : dh) total += chance_of(value);
  return total / static_cast<double>(dh.size());
}

TEST(Tune, ContinuesTheChainWithLessWork) {
  const test::RunFolder folder;
  const Input input = parse_input(wasteful_input);
  const double input_cost = cost_of_chain(input, folder.path()) / 6;
  const std::string checkpoint = read_file(folder.path() / "conf.save");

  Options options;
  options.budget = 15 * input_cost;
  options.clock = counted_seconds;
  StopConditions stop;
  Input tuned = tune(input, folder.path(), options, stop).value().input;
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "tune.json"));
  EXPECT_EQ(read_file(folder.path() / "conf.save"), checkpoint);
  EXPECT_EQ(tuned.hmc.integrator.length, 1);
  for (const MonomialSpec& m : tuned.hmc.monomials) {
    const bool has_largest_shift = m.type == rational_type && m.poles[0] == 0;
    EXPECT_EQ(m.solver.action_tolerance, has_largest_shift ? input.solver.action_tolerance : 1e-8) << m.name;
  }

  tuned.run.trajectories = 22;
  const double tuned_cost = cost_of_chain(tuned, folder.path()) / 16;
  const analysis::ChainData run = analysis::read_folder(folder.path());
  EXPECT_LT(tuned_cost, 0.7 * input_cost);
  EXPECT_GT(acceptance_of(run.dh().from(6).values), 0.6);

  EXPECT_EQ(run.details.last_without_accept_step, 3);
  EXPECT_EQ(run.monitors.spectra.at(0).name, "heavy");
  const std::string page = report_page(analysis::make_report({run}, {}));
  for (const char* title : {"Time by monomial", "Largest force", "Spectrum of heavy", "The newest profile"}) {
    EXPECT_NE(page.find(title), std::string::npos) << title;
  }
}

constexpr const char* gauge_input = R"(
lattice: {size: [4, 4, 2, 2]}
action: {gauge: {type: wilson, beta: 5.6}}
integrator: {levels: [{scheme: 2mn, steps: 6}]}
run: {trajectories: 20, thermalise: 15, checkpoint_every: 0}
)";

TEST(Tune, TheModelAndTheEnergiesOnTheWayPredictTheVarianceOfDh) {
  Input input = parse_input(gauge_input);
  Workbench bench(input, "no such folder");
  bench.thermalise(input.hmc, INFINITY, [] {});
  const Candidates candidates = list_candidates(input.hmc, {}, input.lattice.size);
  Survey survey{{{}}, {}};
  // The schemes of fourth order feel the highest moment, which needs some 10^4 sites.
  for (int sample = 0; sample < 300; ++sample) {
    bench.advance(input.hmc);
    Surveyor(survey, candidates, bench).measure(gauge_candidate);
    bench.next_draw();
  }
  const Model model(profiles_of(survey, candidates), {}, 1);
  for (const IntegratorLevel level : {IntegratorLevel{Scheme::leapfrog, 14, 0},
                                      {Scheme::two_mn, 6, 0.19},
                                      {Scheme::two_mn, 6, 0.23},
                                      {Scheme::two_mn_fg, 4, 1.0 / 6},
                                      {Scheme::omf4, 3, 0}}) {
    input.hmc.integrator.levels = {level};
    std::vector<double> dh(80);
    double on_the_way = 0;
    for (double& value : dh) {
      const Probe probe = bench.advance(input.hmc);
      value = probe.dh;
      on_the_way += probe.chance / static_cast<double>(dh.size());
    }
    const double predicted = model.predict({candidates.input.parts, input.hmc.integrator}, {}).variance;
    const double measured = variance_at_acceptance(acceptance_of(dh));
    // OMF4's error comes from frequencies beyond the measured moments, where the model errs on the safe side.
    const double usual_excess = level.scheme == Scheme::omf4 ? 3 : 1;
    EXPECT_LT(std::abs(std::log(predicted / measured / usual_excess)), std::log(3))
        << level.steps << " steps";
    EXPECT_NEAR((1 - on_the_way) / (1 - acceptance_of(dh)), 1, 0.25) << level.steps << " steps";
  }
}

TEST(Tune, GoesOnFromItsStateInShortJobs) {
  const test::RunFolder folder;
  Input input = parse_input(gauge_input);
  run_to_the_end(input, folder.path());
  input.run.wall_time = 1e-9;  // each job does one piece of work
  Options options{.budget = 0.3, .scale_to = Extents{8, 8, 4, 4}, .clock = counted_seconds};
  const auto job = [&](const Input& of) {
    StopConditions stop;
    return tune(of, folder.path(), options, stop);
  };
  ASSERT_FALSE(job(input));
  const std::string state = read_file(folder.path() / "tune.json");
  Input other = input;
  other.hmc.gauge.beta = 5.7;
  EXPECT_THROW(job(other), InputError);
  for (const std::string& spoilt : {state.substr(0, state.size() / 2), std::string(R"({"version": 3})")}) {
    folder.write("tune.json", spoilt);
    EXPECT_THROW(job(input), InputError);
  }
  folder.write("tune.json", state);

  std::optional<Outcome> outcome;
  int jobs = 1;
  for (; !outcome && jobs < 200; ++jobs) outcome = job(input);
  ASSERT_TRUE(outcome);
  EXPECT_GT(jobs, 5);
  EXPECT_EQ(outcome->input.lattice.size, options.scale_to);
  EXPECT_EQ(outcome->summary.find("Warning"), std::string::npos) << outcome->summary;
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "tune.json"));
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
