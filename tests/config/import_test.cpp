#include "config/import.h"

#include <unistd.h>

#include <fstream>

#include "measure/correlators.h"
#include "measure/gauge_monitors.h"
#include "measure/reweighting.h"
#include "samples.h"

namespace trefoil::test {
namespace {

Imported imported(const std::string& text) { return import_tmlqcd_text(text, "/runs/hmc.input"); }

Imported imported_with(const std::string& from, const std::string& to) {
  return imported(edited(sample("plain.input"), from, to));
}

std::string notes_of(const Imported& result) {
  std::string text;
  for (const std::string& note : result.notes) text += note + "\n";
  return text;
}

std::string with_block(const std::string& kind, const std::string& type, const std::string& lines) {
  return "Begin" + kind + " " + type + "\n" + lines + "\nEnd" + kind + "\n";
}

TEST(Import, StatesThePhysicsOnce) {
  const Imported result = imported(sample("plain.input"));
  const Input& input = result.input;
  EXPECT_EQ(notes_of(result), "");
  EXPECT_EQ(input.lattice.size, (Extents{4, 4, 6, 8}));
  ASSERT_EQ(input.quarks.size(), 2);
  EXPECT_EQ(std::tuple(input.quarks[0].name, input.quarks[0].mu), std::tuple("light", 0.04));
  EXPECT_EQ(std::tuple(input.quarks[1].name, input.quarks[1].mu_sigma, input.quarks[1].mu_delta),
            std::tuple("heavy", 0.4, 0.2));
  const std::vector<MonomialSpec>& m = input.hmc.monomials;
  ASSERT_EQ(m.size(), 3);
  EXPECT_EQ(m[1].rho, (std::array{0.0, 0.2}));
  EXPECT_EQ(std::tuple(m[0].trace_log, m[1].trace_log, m[2].trace_log), std::tuple(true, false, true));
  EXPECT_EQ(std::tuple(m[0].solver.force_tolerance, m[0].solver.action_tolerance), std::tuple(1e-8, 1e-11));
  EXPECT_EQ(std::tuple(m[1].solver.force_tolerance, m[1].solver.action_tolerance), std::tuple(1e-9, 1e-8));
  EXPECT_EQ(std::tuple(input.random.generator, input.run.out_of_range),
            std::tuple(Generator::ranlux, OutOfRange::warn));
  EXPECT_FALSE(input.incomplete_action);
  EXPECT_FALSE(mentions(to_yaml(input), {"multigrid"}));
}

TEST(Import, MakesAnInputForMeasureOfOneWithoutIntegrator) {
  const std::string dirac = with_block("Operator", "TMWILSON", "Kappa = 0.125\n2KappaMu = 0.05");
  const Imported result = imported("L = 6\nT = 8\n" + with_block("Measurement", "CORRELATORS", "") +
                                   with_block("Measurement", "POLYAKOVLOOP", "Frequency = 0") + dirac);
  EXPECT_FALSE(result.input.makes_chain);
  EXPECT_EQ(find_monitor<CorrelatorMonitor>(result.input.monitors)->quark.mu, 0.2);
  EXPECT_NE(find_monitor<PolyakovMonitor>(result.input.monitors), nullptr);
  EXPECT_TRUE(mentions(notes_of(result), {"trefoil measure"}));
  EXPECT_TRUE(mentions(refusal([&] { imported(dirac); }), {"propagators"}));
}

TEST(Import, ReweightsFromTheSecondParametersToTheFirst) {
  const std::string head = "ComputeReweightingFactor = yes\nNoReweightingSamples = 7\n";
  const std::string shift = "CSW = 1.5\nKappa = 0.1\nKappa2 = 0.125\n";
  const std::string light =
      with_block("Monomial", "CLOVERDETRATIORW", shift + "2KappaMu = 0.01\n2KappaMu2 = 0.01");
  const std::string heavy = with_block("Monomial", "NDCLOVERDETRATIO",
                                       shift +
                                           "2KappaMuBar = 0.1\n2KappaMuBar2 = 0.2\n2KappaEpsBar2 = 0.05\n"
                                           "AcceptancePrecision = 1e-20");
  const Input input = imported(head + light + heavy + light).input;
  const auto& both = *find_monitor<ReweightingMonitor>(input.monitors, "target");
  ASSERT_EQ(both.shifts.size(), 2);
  EXPECT_DOUBLE_EQ(both.solver.action_tolerance, 1e-10);
  const auto& [from, to] = both.shifts[0];
  EXPECT_EQ(std::tuple(from.kappa, from.csw, from.mu, to.kappa, to.mu, both.samples),
            std::tuple(0.125, 1.5, 0.04, 0.1, 0.05, 7));
  const auto& [heavy_from, heavy_to] = both.shifts[1];
  EXPECT_EQ(std::tuple(heavy_from.mu_sigma, heavy_from.mu_delta, heavy_to.mu_sigma, heavy_to.mu_delta),
            std::tuple(0.8, 0.2, 0.5, 0.0));
  EXPECT_EQ(find_monitor<ReweightingMonitor>(input.monitors, "target_2")->shifts.size(), 1);
  EXPECT_TRUE(mentions(refusal([&] { imported(head + with_block("Monomial", "NDCLOVERRATCOR", "")); }),
                       {"NDCLOVERRATCOR"}));
}

TEST(Import, KeepsTmlqcdDefaults) {
  const Input input =
      imported(
          with_block("Monomial", "GAUGE", "") + with_block("Monomial", "RAT", "Kappa = 0.1\nTimescale = 0") +
          with_block("Integrator", "", "NumberOfTimescales = 2\nIntegrationSteps0 = 1 IntegrationSteps1 = 1"))
          .input;
  EXPECT_EQ(input.lattice.size, (Extents{4, 4, 4, 4}));
  EXPECT_EQ(input.hmc.theta, (std::array<double, 4>{}));
  EXPECT_EQ(std::tuple(input.hmc.gauge.beta, input.hmc.gauge.c1, input.hmc.gauge_term.level),
            std::tuple(6, 0, 1));
  EXPECT_EQ(input.hmc.integrator.levels[1].lambda, 0.1938);
  EXPECT_EQ(std::tuple(input.run.trajectories, input.run.save_every, input.run.start.kind),
            std::tuple(1, 9, StartKind::cold));
  EXPECT_EQ(std::tuple(input.random.seed, input.random.ranlux_level), std::tuple(123456U, 1));
  const MonomialSpec& m = input.hmc.monomials.at(0);
  const RationalRange range = m.quark.rational.value();
  EXPECT_EQ(std::tuple(range.degree, range.low, range.high, m.poles[1]), std::tuple(12, 0.01, 3, 11));
  EXPECT_FALSE(m.solver.relative);
  EXPECT_NEAR(m.solver.force_tolerance * m.solver.force_tolerance, 1e-7, 1e-20);
}

TEST(Import, TakesGaugeKeywordsInOrder) {
  const std::vector<std::pair<std::string, double>> cases{
      {"Type = tlsym", -0.083333333},
      {"Type = DBW2\nUseRectangleStaples = no", 0},
      {"RectangleCoefficient = -0.2", 0},
      {"RectangleCoefficient = -0.2\nUseRectangleStaples = yes\nType = user", -0.2},
      {"Type = Iwasaki\nRectangleCoefficient = -0.2", -0.2},
      {"RectangleCoefficient = -0.2\nType = Iwasaki", -0.331},
      {"UseRectangleStaples = yes\nType = Wilson\nRectangleCoefficient = -0.2", 0},
  };
  for (const auto& [lines, c1] : cases)
    EXPECT_EQ(imported_with("Type = Iwasaki", lines).input.hmc.gauge.c1, c1) << lines;
  EXPECT_EQ(imported_with("Beta", "Lambda = 0.1\nBeta").input.hmc.gauge.anisotropy, 0.1);
}

TEST(Import, KeepsTheIntegratorsQuirks) {
  const Imported gradient = imported_with("2MN", "2MNFG");
  EXPECT_EQ(gradient.input.hmc.integrator.levels[1].lambda, 0.1938);
  EXPECT_TRUE(mentions(notes_of(gradient), {"Lambda1", "1/6"}));
  EXPECT_EQ(imported_with("2MN", "2MNPOSITION").input.hmc.integrator.levels[0].scheme,
            Scheme::two_mn_position);
}

TEST(Import, TakesTheLastOfARepeatedKeyword) {
  const Imported result = imported(sample("plain.input") + "seed = 43\nBCAngleT = 0.5\n");
  EXPECT_EQ(std::tuple(result.input.random.seed, result.input.hmc.theta[3]), std::tuple(43U, 0.5));
  EXPECT_TRUE(
      mentions(notes_of(result), {"hmc.input:55: Seed is repeated", "hmc.input:4", "ThetaT is repeated"}));
}

TEST(Import, StatesAnIncompleteActionAsMeant) {
  const std::vector<Mistake> cases{
      {"AddTrLog = yes", "", {"trace_log", "counted 0 times"}},
      {"Rho2 = 0.2", "Rho2 = 0.3", {"gap"}},
      {"AddTrLog", "Cmax = 5\nAddTrLog", {"poles 6 to 11"}},
      {"BeginIntegrator",
       with_block("Monomial", "CLOVERDET", "Kappa = 0.125\nCSW = 1.5\n2KappaMu = 0.01") + "BeginIntegrator",
       {"counted 2 times"}},
  };
  for (const Mistake& c : cases) {
    const Imported result = imported_with(c.from, c.to);
    EXPECT_TRUE(result.input.incomplete_action);
    EXPECT_TRUE(mentions(notes_of(result), c.message));
  }
  EXPECT_FALSE(imported_with("AddTrLog = yes", "").input.hmc.monomials[2].trace_log);
}

TEST(Import, SplitsAMassIntoTwoQuarks) {
  const Input input =
      imported(
          sample("plain.input") + with_block("Monomial", "DET", "Kappa = 0.1\n2KappaMu = 0.4\nKappa2 = 0.3") +
          with_block("Monomial", "DETRATIO", "Kappa = 0.2\n2KappaMu = 0.1\nKappa2 = 0.1\n2KappaMu2 = 0.4"))
          .input;
  const MonomialSpec& ratio = input.hmc.monomials.at(4);
  EXPECT_EQ(std::tuple(ratio.quark.kappa, ratio.quark.mu, ratio.denominator.mu), std::tuple(0.2, 0.25, 2));
  EXPECT_EQ(ratio.denominator.name, input.hmc.monomials[3].quark.name);
  EXPECT_FALSE(input.incomplete_action);
}

TEST(Import, KeepsOnlyMultigridOfTheSolvers) {
  const Input input =
      imported(edited(sample("plain.input"), "Solver = CG",
                      "Solver = mg\nMaxSolverIterations = 50\nHB_Solver = cg") +
               with_block("ExternalInverter", "QUDA", "MGNumberOfVectors = 24, 32\nFermionBC = apbc") +
               "NrXProcs = 2\n")
          .input;
  EXPECT_EQ(input.hmc.monomials[0].solver.method, SolverMethod::automatic);
  EXPECT_EQ(input.hmc.monomials[1].solver.method, SolverMethod::multigrid);
  EXPECT_EQ(input.hmc.monomials[1].solver.max_iterations, SolverSettings{}.max_iterations);
  EXPECT_FALSE(input.lattice.ranks);
}

TEST(Import, CarriesTheMonitorsOver) {
  const std::string pion_norm = with_block("Measurement", "PIONNORM", "Frequency = 4");
  const Input m =
      imported("Kappa = 0.2\n2KappaMu = 0.1\nCSW = 2\nReversibilityCheck = yes\n" + pion_norm +
               sample("plain.input") + with_block("Measurement", "POLYAKOVLOOP", "Direction = 3") +
               with_block("Measurement", "POLYAKOVLOOP", "Frequency = 2") +
               with_block("Measurement", "GRADIENTFLOW", "StepSize = 0.02") +
               with_block("Measurement", "ORIENTEDPLAQUETTES", "") +
               with_block("Integrator", "", "MonitorForces = yes"))
          .input;
  EXPECT_EQ(std::tuple(monitor_of<ForcesMonitor>(m).every, monitor_of<ReversibilityMonitor>(m).every,
                       monitor_of<OrientedPlaquettesMonitor>(m).every),
            std::tuple(1, 100, 10));
  EXPECT_EQ(std::tuple(monitor_of<CorrelatorMonitor>(m).every, monitor_of<CorrelatorMonitor>(m).samples,
                       monitor_of<CorrelatorMonitor>(m).quark.name,
                       monitor_of<CorrelatorMonitor>(m).solver.action_tolerance),
            std::tuple(10, 2, "light", 1e-10));
  EXPECT_EQ(std::tuple(monitor_of<PionNormMonitor>(m).quark.mu, monitor_of<PionNormMonitor>(m).quark.csw,
                       monitor_of<PionNormMonitor>(m).before_correlators),
            std::tuple(0.25, 0, true));
  EXPECT_EQ(std::tuple(monitor_of<PolyakovMonitor>(m, 0).direction,
                       monitor_of<PolyakovMonitor>(m, 1).direction, monitor_of<PolyakovMonitor>(m, 1).every),
            std::tuple(2, 3, 2));
  EXPECT_EQ(std::tuple(monitor_of<FlowMonitor>(m).step, monitor_of<FlowMonitor>(m).max_time),
            std::tuple(0.02, 9.99));
  EXPECT_FALSE(
      monitor_of<PionNormMonitor>(imported(sample("plain.input") + pion_norm).input).before_correlators);

  const Imported dropped = imported_with("Operator CLOVER", "Operator DBCLOVER");
  EXPECT_EQ(find_monitor<CorrelatorMonitor>(dropped.input.monitors), nullptr);
  EXPECT_TRUE(mentions(notes_of(dropped), {"CORRELATORS: is dropped"}));
}

TEST(Import, NumbersSpectraByPositionWhereverGaugeStands) {
  const std::string gauge =
      "BeginMonomial GAUGE\n  Type = Iwasaki\n  Beta = 1.9\n  Timescale = 0\nEndMonomial\n";
  const std::string without = edited(sample("plain.input"), gauge, "");
  EXPECT_EQ(monitor_of<SpectrumMonitor>(imported(gauge + without).input).series.at(0).file, 3);
  EXPECT_EQ(monitor_of<SpectrumMonitor>(imported(without + gauge).input).series.at(0).file, 2);
  EXPECT_EQ(monitor_of<SpectrumMonitor>(imported(without + gauge).input).series.at(0).every, 3);
  EXPECT_EQ(imported(without).input.hmc.gauge.beta, 0);
}

TEST(Import, FindsTheCounterAndTheFieldBesideTheInput) {
  const std::filesystem::path folder = testing::TempDir() + "trefoil-import-" + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::ofstream(folder / "hmc.input")
      << sample("plain.input") << "InitialStoreCounter = readin\nStartCondition = continue\n";
  const auto run = [&] {
    return parse_input(to_yaml(import_tmlqcd(folder / "hmc.input").input), "/elsewhere/run.yaml").run;
  };
  EXPECT_EQ(std::tuple(run().first_trajectory, run().start.file), std::tuple(0, folder / "conf"));
  std::ofstream(folder / "nstore_counter") << "3 101 conf.0002\n";
  EXPECT_EQ(std::tuple(run().first_trajectory, run().trajectories, run().start.file),
            std::tuple(101, 5, folder / "conf.0002"));
  std::ofstream(folder / "nstore_counter") << "3 10";
  EXPECT_TRUE(mentions(refusal(run), {"nstore_counter:1: expected"}));
  std::filesystem::remove_all(folder);
  EXPECT_EQ(imported(sample("plain.input") + "InitialStoreCounter = 7").input.run.first_trajectory, 0);
}

TEST(Import, OrdinaryVariantsReadTheSame) {
  const std::string plain = sample("plain.input");
  const std::string expected = to_yaml(imported(plain).input);
  for (const std::string& variant :
       {replaced_everywhere(plain, "\n", "\r\n"), replaced_everywhere(plain, "\n", "\r"),
        replaced_everywhere(plain, "\n", " \t\n\n "), replaced_everywhere(plain, " = ", "="),
        replaced_everywhere(plain, "Kappa", "KAPPA"), "\xEF\xBB\xBF" + plain, "# caf\xE9\n" + plain,
        edited(plain, "\nEndOperator\n", ""), edited(plain, "Iwasaki", "iwasaki"),
        edited(plain, "Beta = 1.9\n", "Beta = +19.E-1"), edited(plain, "L = 4", "LX = 0\nL = 4")}) {
    EXPECT_EQ(to_yaml(imported(variant).input), expected) << variant;
  }
}

TEST(Import, DropsRetiredKeywordsAndBlocks) {
  const std::string plain = sample("plain.input");
  const Imported result =
      imported("BCGstabMaxIter = 0\ncgmaxiter = 2500\n" + with_block("GPUInit", "", "DeviceNum = 0") +
               edited(plain, "Solver = CG", "UseQudaInverter = yes"));
  EXPECT_EQ(to_yaml(result.input), to_yaml(imported(plain).input));
  EXPECT_TRUE(mentions(notes_of(result), {"hmc.input:1: BCGstabMaxIter: is dropped", "hmc.input:2: cgmaxiter",
                                          "UseQudaInverter", "GPUInit block is dropped"}));
}

TEST(Import, NamesAllUnknownKeywordsAtOnce) {
  const std::string text = edited(edited(edited(sample("plain.input"), "Seed", "Sead"), "  Kappa", "  Kapa"),
                                  "SolverPrecision", "SolverPrecison") +
                           "Colour = 3\n" + with_block("Integrator", "", "Tao = 1") +
                           with_block("Measurement", "GRADIENTFLOW", "Step = 0.1");
  EXPECT_TRUE(mentions(refusal([&] { imported(text); }), {"'Sead'", "'Colour'", "'Kapa' in a block CLOVERDET",
                                                          "'SolverPrecison'", "'Tao'", "'Step'"}));
}

TEST(Import, RefusesByName) {
  const std::vector<Mistake> mistakes{
      {"NDCLOVERRAT", "NDPOLY", {"hmc.input:32: NDPOLY: polynomial"}},
      {"NDCLOVERRAT", "NDDETRATIO", {"hmc.input:32: NDDETRATIO: reweighting"}},
      {"NDCLOVERRAT", "NDCLOVERAT", {"hmc.input:32:", "did you mean NDCLOVERRAT?"}},
      {"L = 4", "UseEvenOdd = no", {"hmc.input:1: UseEvenOdd:", "not supported"}},
      {"L = 4", "L = 5", {"hmc.input:1: L:", "even"}},
      {"L = 4", "L 4", {"hmc.input:1: expected 'Keyword = value'"}},
      {"Seed = 42", "Sead = 42", {"hmc.input:4: unknown keyword 'Sead'", "did you mean Seed?"}},
      {"Seed = 42", "Seed = -3", {"hmc.input:4: Seed:", "whole number"}},
      {"Seed = 42", "Seed = 4294967296", {"hmc.input:4: Seed:", "2^31"}},
      {"Seed = 42", "Seed =", {"hmc.input:4:", "has no value"}},
      {"Seed = 42", std::string("S\0e\0", 4), {"UTF-16"}},
      {"hot", "warm", {"hmc.input:5: StartCondition: expected cold, hot"}},
      {"Rho = 0.2", "Rho = .2", {"hmc.input:14: Rho:", "digit before the point"}},
      {"Rho = 0.2", "Rho = 0,2", {"hmc.input:14: Rho:", "'0,2'"}},
      {"Rho = 0.2", "Rho = nan", {"hmc.input:14: Rho:"}},
      {"Rho = 0.2", "Rho2 = 0.2", {"hmc.input:14: unknown keyword 'Rho2' in a block CLOVERDET"}},
      {"  Kappa = 0.125\n", "", {"hmc.input:9: Kappa: is missing"}},
      {"  CSW = 1.5\n", "", {"hmc.input:9: CSW: is missing"}},
      {"Timescale = 0", "Timescale = 2", {"hmc.input:21: Timescale:", "drop"}},
      {"AddTrLog", "DegreeOfRational = 8\nAddTrLog", {"hmc.input:32: Cmax:", "defaults are 0 and 11"}},
      {"AddTrLog", "StildeMin = 4\nAddTrLog", {"as converted: action.quarks.heavy.rational.range:"}},
      {"Type1 = 2MN", "Type0 = 2MNPOSITION", {"hmc.input:43: Type0:", "2MNPOSITION"}},
      {"  IntegrationSteps1 = 6\n", "", {"hmc.input:40: IntegrationSteps1: is missing"}},
      {"EndMonomial\n", "", {"hmc.input:17: EndMonomial is missing", "hmc.input:9"}},
      {"EndMonomial", "EndOperator", {"hmc.input:17: expected EndMonomial"}},
      {"L = 4\n", with_block("Monomial", "GAUGE", ""), {"only one"}},
      {"L = 4\n", with_block("Measurement", "CORRELATORS", ""), {"same files"}},
      {"L = 4\n",
       with_block("ExternalInverter", "QUDA", "FermionBC = pbc"),
       {"hmc.input:2: FermionBC:", "ThetaT"}},
  };
  for (const Mistake& m : mistakes) {
    EXPECT_TRUE(mentions(refusal([&] { imported_with(m.from, m.to); }), m.message)) << m.to;
  }
}

}  // namespace
}  // namespace trefoil::test
