#include "config/input.h"

#include <cmath>
#include <random>

#include "run/resources.h"
#include "samples.h"

namespace trefoil::test {
namespace {

Input plain_with(const std::vector<std::string>& overrides = {}) {
  return parse_input(sample("plain.yaml"), "/runs/run.yaml", overrides);
}

TEST(Input, FillsInTheDefaults) {
  const Input input = plain_with();
  EXPECT_EQ(input.hmc.theta, (std::array<double, 4>{0, 0, 0, 1}));
  EXPECT_FALSE(input.lattice.ranks);
  EXPECT_EQ(input.hmc.gauge.c1, -0.331);
  EXPECT_EQ(input.hmc.integrator.length, 1);
  EXPECT_EQ(input.hmc.integrator.levels[3].lambda, 0.1931833275037836);
  EXPECT_EQ(input.hmc.monomials[6].solver.action_tolerance, 3e-11);
  EXPECT_EQ(input.random.generator, Generator::philox);
  EXPECT_EQ(input.run.out_of_range, OutOfRange::stop);
  EXPECT_EQ(find_monitor<FlowMonitor>(input.monitors), nullptr);
  ASSERT_EQ(monitor_of<SpectrumMonitor>(input).series.size(), 1);
  EXPECT_EQ(monitor_of<SpectrumMonitor>(input).series[0].every, 10);
  EXPECT_EQ(monitor_of<SpectrumMonitor>(input).series[0].file, 4);
  EXPECT_EQ(plain_with({"integrator.levels.3.scheme=2mnfg"}).hmc.integrator.levels[3].lambda, 1.0 / 6);
  EXPECT_EQ(monitor_of<CorrelatorMonitor>(plain_with({"monitor.correlators.quark=null"})).quark.mu, 0.0053);
}

TEST(Input, AddsTraceLogsAndNames) {
  std::vector<bool> trace_logs;
  std::vector<std::string> names;
  for (const MonomialSpec& m : plain_with({"action.monomials.2.name=light_ratio"}).hmc.monomials) {
    trace_logs.push_back(m.trace_log);
    names.push_back(m.name);
  }
  EXPECT_EQ(trace_logs, (std::vector{true, false, false, true, false, false, false}));
  EXPECT_EQ(names, (std::vector<std::string>{"light_det", "light_ratio_2", "light_ratio", "heavy_rational",
                                             "heavy_rational_2", "heavy_rational_3", "heavy_correction"}));
}

TEST(Input, OnlyTheQuarkThatRemainsHasATraceLog) {
  const Input input =
      plain_with({"action.quarks.heavier={kappa: 0.14, csw: 1.74, mu: 0.1}",
                  "action.monomials.0.quark=heavier", "action.monomials.1.quark=[light, heavier]"});
  const std::vector<MonomialSpec>& m = input.hmc.monomials;
  EXPECT_EQ(std::tuple(m[0].trace_log, m[1].trace_log, m[2].trace_log), std::tuple(false, true, false));
}

void expect_every_action_key(const HmcSpec& hmc) {
  EXPECT_EQ(hmc.theta, (std::array{0.25, -0.5, 0.75, 0.0}));
  EXPECT_EQ(std::tuple(hmc.gauge.c1, hmc.gauge.beta, hmc.gauge.anisotropy, hmc.gauge_term.level),
            std::tuple(-0.2, 2.5, 0.125, 1));
  const std::vector<MonomialSpec>& m = hmc.monomials;
  ASSERT_EQ(m.size(), 6);
  EXPECT_EQ(std::tuple(m[1].quark.mu, m[1].denominator.mu, m[1].denominator.kappa, m[1].rho[1]),
            std::tuple(0.01, 0.2, 0.13, 0.5));
  EXPECT_EQ(std::tuple(m[0].solver.method, m[1].solver.method),
            std::tuple(SolverMethod::cg, SolverMethod::multigrid));
  EXPECT_EQ(std::tuple(m[2].quark.is_doublet, m[2].poles[1], m[2].trace_log), std::tuple(false, 2, true));
  EXPECT_EQ(std::tuple(m[3].trace_log, m[4].trace_log), std::tuple(false, true));
  EXPECT_EQ(std::tuple(m[4].quark.mu_sigma, m[4].quark.mu_delta, m[4].quark.rational.value().low),
            std::tuple(0.3, 0.1, 1e-3));
  EXPECT_EQ(std::tuple(m[4].solver.force_tolerance, m[4].solver.action_tolerance), std::tuple(1e-6, 1e-12));
  EXPECT_EQ(std::tuple(m[4].solver.precision, m[4].solver.shortcuts), std::tuple(Precision::single, false));
  EXPECT_EQ(std::tuple(m[5].solver.precision.has_value(), m[5].solver.shortcuts, m[5].level),
            std::tuple(false, true, 2));
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(hmc.integrator.levels.at(i).scheme, static_cast<Scheme>(i));
    EXPECT_EQ(hmc.integrator.levels.at(i).steps, i + 1);
  }
  EXPECT_EQ(hmc.multigrid.blocks.at(1), (Extents{1, 1, 2, 2}));
  EXPECT_EQ(std::tuple(hmc.multigrid.vectors.at(1), hmc.multigrid.coarse_mu_factor), std::tuple(16, 20));
}

void expect_every_monitor_key(const Input& m) {
  EXPECT_EQ(std::tuple(monitor_of<ForcesMonitor>(m).every, monitor_of<ReversibilityMonitor>(m).every,
                       monitor_of<OrientedPlaquettesMonitor>(m).every),
            std::tuple(2, 5, 11));
  EXPECT_EQ(std::tuple(monitor_of<SpectrumMonitor>(m).series.at(0).every,
                       monitor_of<SpectrumMonitor>(m).series.at(1).every,
                       monitor_of<SpectrumMonitor>(m).series.at(1).file),
            std::tuple(3, 4, 9));
  const CorrelatorMonitor& c = monitor_of<CorrelatorMonitor>(m);
  EXPECT_EQ(std::tuple(c.every, c.quark.mu, c.samples, c.all_time_slices), std::tuple(6, 0.2, 2, true));
  EXPECT_EQ(std::tuple(c.solver.max_iterations, c.solver.relative), std::tuple(55, false));
  const PionNormMonitor& p = monitor_of<PionNormMonitor>(m);
  EXPECT_EQ(std::tuple(p.quark.kappa, p.before_correlators, p.solver.max_iterations),
            std::tuple(0.11, true, 777));
  EXPECT_EQ(std::tuple(monitor_of<FlowMonitor>(m).every, monitor_of<FlowMonitor>(m).step,
                       monitor_of<FlowMonitor>(m).max_time),
            std::tuple(8, 0.05, 2));
  EXPECT_EQ(std::tuple(monitor_of<PolyakovMonitor>(m, 0).direction,
                       monitor_of<PolyakovMonitor>(m, 1).direction, monitor_of<PolyakovMonitor>(m, 1).every),
            std::tuple(2, 3, 10));
}

TEST(Input, ReadsAndWritesEveryKey) {
  const Input read = parse_input(sample("every_key.yaml"), "/runs/run.yaml");
  for (const Input& input : {read, parse_input(to_yaml(read), "/elsewhere/run.yaml")}) {
    EXPECT_EQ(input.lattice.ranks, (Extents{1, 1, 2, 3}));
    EXPECT_EQ(input.lattice.self_halo, (std::array{true, false, false, true}));
    expect_every_action_key(input.hmc);
    expect_every_monitor_key(input);
    const RunSettings& run = input.run;
    EXPECT_EQ(run.start.file, "/runs/fields/a b: #1.ildg");
    EXPECT_EQ(std::tuple(run.start.kind, run.start.tile, run.out_of_range),
              std::tuple(StartKind::file, true, OutOfRange::warn));
    EXPECT_EQ(std::tuple(run.trajectories, run.first_trajectory, run.thermalise), std::tuple(50, 100, 110));
    EXPECT_EQ(std::tuple(run.save_every, run.save_precision, run.checkpoint_every), std::tuple(3, 32, 4));
    EXPECT_EQ(std::tuple(run.wall_time, run.ensemble), std::tuple(93784, "etmc/cA211.53.24"));
    EXPECT_EQ(std::tuple(input.random.generator, input.random.ranlux_level),
              std::tuple(Generator::ranlux, 2));
    EXPECT_EQ(std::tuple(input.random.ranlux_grid, run.series), std::tuple(Extents{1, 2, 1, 2}, "r1"));
  }
}

TEST(Input, NumbersSurviveWritingBitForBit) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> exponent(-300, 0);
  Input input = plain_with();
  for (int i = 0; i < 50; ++i) {
    input.hmc.gauge.beta = std::pow(10, -exponent(engine));
    input.hmc.theta[0] = -std::pow(10, exponent(engine));
    input.random.seed = engine();
    input.run.wall_time = -exponent(engine);
    const Input again = parse_input(to_yaml(input));
    ASSERT_EQ(again.hmc.gauge.beta, input.hmc.gauge.beta);
    ASSERT_EQ(again.hmc.theta, input.hmc.theta);
    ASSERT_EQ(again.random.seed, input.random.seed);
    ASSERT_EQ(again.run.wall_time, input.run.wall_time);
  }
}

TEST(Input, OrdinaryVariantsReadTheSame) {
  const std::string plain = sample("plain.yaml");
  std::string utf16 = "\xFF\xFE";
  for (const char c : plain) utf16 += {c, '\0'};
  const std::vector<std::string> variants{
      replaced_everywhere(plain, "\n", "\r\n"),
      replaced_everywhere(plain, "\n", "\r"),
      replaced_everywhere(plain, "\n", " \t\n"),
      "\xEF\xBB\xBF" + plain,
      utf16,
      "---\n" + plain + "...\n",
      plain + "---\n",
      plain.substr(0, plain.size() - 1),
      plain + "solver:\n  # tolerance: {force: 1e-3}\n",
      replaced_everywhere(plain, "2mn", "2MN"),
      edited(plain, "iwasaki", "Iwasaki"),
      edited(plain, "4.7e-5", "47E-6"),
      edited(plain, "0.0053", "+.0053"),
      edited(plain, "1.726", "\"1.726\""),
      edited(plain, "steps: 12", "steps: 012"),
      edited(plain, "steps: 12", "steps: 1.2e1"),
      edited(plain, "[0, 0.01]", "[-0.0, 1e-2]"),
      edited(plain, "\"24:00:00\"", "24:00:00"),
      edited(plain, "\"24:00:00\"", "1-00:00:00"),
      edited(plain, "\"24:00:00\"", "1440m"),
      edited(edited(plain, "kappa: 0.1400645", "kappa: &k 0.1400645"), "{kappa: 0.1400645", "{kappa: *k"),
      edited(edited(plain, "{scheme: 2mn, steps: 1}", "&l {scheme: 2mn, steps: 1}"),
             "{scheme: 2mn, steps: 12}", "{steps: 12, <<: *l}"),
  };
  const std::string expected = to_yaml(parse_input(plain));
  for (const std::string& variant : variants) EXPECT_EQ(to_yaml(parse_input(variant)), expected) << variant;
}

TEST(Resources, FieldsTakeMemoryByTheirVolume) {
  const auto bytes = [](int extent) {
    return static_cast<double>(
        estimate_field_memory(plain_with({"solver.method=cg"}), {{extent, extent, extent, extent}}, true));
  };
  EXPECT_NEAR(bytes(8) / bytes(4), 16, 0.5);
  EXPECT_NEAR(bytes(256) / bytes(128), 16, 0.01) << "more sites than an int can count";
  EXPECT_LT(bytes(2), 1 << 20);
}

TEST(Resources, AGpuWithHalosHasRoomForTheSumsOfNccl) {
  const auto more_than_a_cpu = [](const std::string& halos) {
    const Input input =
        plain_with({"solver.method=cg", "solver.precision=half", "lattice.self_halo=" + halos});
    return estimate_field_memory(input, {{4, 4, 4, 8}}, true) -
           estimate_field_memory(input, {{4, 4, 4, 8}}, false);
  };
  EXPECT_EQ(more_than_a_cpu("[]"), 0U);
  EXPECT_EQ(more_than_a_cpu("[t]"), 192U * 1024);
}

TEST(Overrides, ReachKeysElementsAndNames) {
  const Input input =
      plain_with({"integrator.levels.3.steps=5", "lattice.size[3]=96", "action.monomials.0.name=first",
                  "action.monomials.first.level=0", "monitor.flow.every=2", "run.start=cold",
                  "run.start.file=../conf.0001", "run.start.tile=true", "run.wall_time=null",
                  "solver={tolerance: {force: 1e-20}}", "run.seed=1", "run.seed=2"});
  EXPECT_EQ(input.hmc.integrator.levels[3].steps, 5);
  EXPECT_EQ(input.lattice.size[3], 96);
  EXPECT_EQ(input.hmc.monomials[0].level, 0);
  EXPECT_EQ(monitor_of<FlowMonitor>(input).every, 2);
  EXPECT_EQ(input.run.start.file, "/runs/../conf.0001");
  EXPECT_TRUE(input.run.start.tile);
  EXPECT_FALSE(input.run.wall_time);
  EXPECT_EQ(input.hmc.monomials[4].solver.force_tolerance, 1e-20);
  EXPECT_EQ(input.random.seed, 2);
}

TEST(Overrides, AppendAndRemoveElements) {
  EXPECT_EQ(plain_with({"action.monomials.6=null"}).hmc.monomials.size(), 6);
  EXPECT_EQ(plain_with({"integrator.levels.4={steps: 2}", "action.monomials.2.level=4"})
                .hmc.integrator.levels.size(),
            5);
}

TEST(Overrides, StillSpreadFromAResolvedInput) {
  const Input input =
      parse_input(to_yaml(plain_with()), "run.yaml",
                  {"solver.method=multigrid", "action.quarks.light.mu=0.001", "monitor.spectrum.every=3"});
  EXPECT_EQ(input.hmc.monomials[2].solver.method, SolverMethod::multigrid);
  EXPECT_EQ(monitor_of<CorrelatorMonitor>(input).solver.method, SolverMethod::multigrid);
  EXPECT_EQ(input.hmc.monomials[2].denominator.mu, 0.001);
  EXPECT_EQ(monitor_of<CorrelatorMonitor>(input).quark.mu, 0.001);
  EXPECT_EQ(monitor_of<SpectrumMonitor>(input).series.at(0).every, 3);
}

TEST(Overrides, AreBlamedForTheirMistakes) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"run.sede=1", "did you mean 'seed'"},
      {"run.seed", "KEY=VALUE"},
      {"run.seed=", "KEY=VALUE"},
      {"run..seed=1", "KEY=VALUE"},
      {"run.seed=x", "a whole number"},
      {"run.sede=null", "no such key"},
      {"lattice.size=[4, 4", "not valid YAML"},
      {"lattice.size.1=7", "odd"},
      {"integrator.levels.7.steps=1", "a list of 4 elements"},
  };
  for (const auto& c : cases) {
    EXPECT_TRUE(mentions(refusal([&] { plain_with({c.first}); }), {"--set " + c.first + ":", c.second}));
  }
}

TEST(Changes, AnotherChainIsRefused) {
  for (const std::string assignment :
       {"lattice.size=[8, 8, 8, 8]", "lattice.theta=[0, 0, 0, 0]", "action.gauge.beta=1.7",
        "action.gauge.type=dbw2", "action.gauge.anisotropy=0.1", "action.quarks.light.kappa=0.14",
        "action.quarks.light.csw=1", "action.quarks.light.mu=0.005", "action.quarks.heavy.mu_sigma=0.1",
        "action.quarks.heavy.mu_delta=0.1", "run.seed=8", "run.first_trajectory=1"}) {
    const InputChanges changes = input_changes(plain_with(), plain_with({assignment}));
    const std::size_t equals = assignment.find('=');
    ASSERT_EQ(changes.refused.size(), 1) << assignment;
    EXPECT_TRUE(mentions(changes.refused[0],
                         {assignment.substr(0, equals) + ": ", " -> " + assignment.substr(equals + 1)}));
    EXPECT_TRUE(changes.recorded.empty()) << assignment;
  }
  EXPECT_FALSE(input_changes(plain_with(), plain_with({"run.generator=ranlux"})).refused.empty());
}

TEST(Changes, DroppingAFactorIsRefused) {
  for (const char* assignment :
       {"action.monomials.2=null", "action.monomials.5=null", "action.monomials.0.trace_log=false"}) {
    const InputChanges changes =
        input_changes(plain_with(), plain_with({"action.incomplete=true", assignment}));
    ASSERT_EQ(changes.refused.size(), 1) << assignment;
    EXPECT_TRUE(mentions(changes.refused[0], {"action.monomials: "}));
  }
}

TEST(Changes, AnotherAlgorithmIsRecorded) {
  const std::vector<std::vector<std::string>> cases{
      {"action.monomials.0.rho=0.2", "action.monomials.1.rho.1=0.2"},
      {"action.quarks.heavy.rational={degree: 11, range: [1e-5, 5]}", "action.monomials.5.poles.1=10"},
      {"action.monomials.6=null"},
      {"action.gauge.level=1"},
      {"integrator.length=0.5"},
      {"solver.method=multigrid"},
      {"monitor.flow.every=5"},
      {"lattice.ranks=[1, 1, 1, 2]"},
      {"run.trajectories=5000"},
  };
  for (const auto& overrides : cases) {
    const InputChanges changes = input_changes(plain_with(), plain_with(overrides));
    EXPECT_TRUE(changes.refused.empty()) << overrides[0];
    EXPECT_FALSE(changes.recorded.empty()) << overrides[0];
  }
  EXPECT_EQ(input_changes(plain_with(), plain_with({"integrator.levels.3.steps=14"})).recorded,
            std::vector<std::string>{"integrator.levels.3.steps: 12 -> 14"});
}

TEST(Changes, NamesAndQuarksThatCancelAreNoPhysics) {
  EXPECT_TRUE(
      input_changes(plain_with(), parse_input(replaced_everywhere(sample("plain.yaml"), "light", "ud")))
          .refused.empty());
  const std::string text = sample("every_key.yaml");
  const auto refused = [&](const char* assignment) {
    return input_changes(parse_input(text), parse_input(text, "input", {assignment})).refused;
  };
  EXPECT_TRUE(refused("action.quarks.heavier.mu=0.3").empty());
  EXPECT_FALSE(refused("action.quarks.light.mu=0.3").empty());
}

}  // namespace
}  // namespace trefoil::test
