#include "hmc/monomial.h"

#include <gtest/gtest.h>

#include <numeric>

#include "base/errors.h"
#include "gauge/update.h"
#include "hmc/zolotarev.h"
#include "lattice/linear_algebra.h"
#include "random/stream.h"
#include "reference/transfer.h"
#include "support/data.h"

namespace trefoil {
namespace {

// The monomial of this name in the component data. Its trace-log term is on where the force file includes it.
MonomialSpec component_monomial(const std::string& name) {
  const auto value = [&](const std::string& key) {
    const std::string path = "monomials." + name + ".parameters." + key;
    return test::has_component(path) ? test::component_value(path) : 0.0;
  };
  MonomialSpec spec;
  spec.name = name;
  const double scale = 2 * value("kappa");
  spec.quark = {name,
                value("kappa"),
                value("CSW"),
                value("2KappaMu") / scale,
                name.starts_with("nd"),
                value("2KappaMubar") / scale,
                value("2KappaEpsbar") / scale,
                std::nullopt};
  spec.denominator = spec.quark;
  spec.rho = {value("rho"), value("rho2")};
  if (value("kappa2") != 0) {
    spec.denominator.kappa = value("kappa2");
    spec.denominator.mu = value("2KappaMu2") / (2 * value("kappa2"));
  }
  if (name.ends_with("ratio")) spec.type = ratio_type;
  if (value("DegreeOfRational") != 0) {
    spec.type = name.ends_with("cor") ? correction_type : rational_type;
    spec.quark.rational = {static_cast<int>(value("DegreeOfRational")), value("StildeMin"),
                           value("StildeMax")};
    spec.poles = {static_cast<int>(value("Cmin")), static_cast<int>(value("Cmax"))};
  }
  spec.trace_log = test::has_component("monomials." + name + ".force_includes");
  spec.solver.force_tolerance = spec.solver.action_tolerance = 1e-13;
  return spec;
}

struct Bed {
  Bed(const MonomialSpec& spec, const reference::Links& field, const std::array<bool, 4>& halos = {})
      : lattice(reference::partition_for_ranks(field.size), halos),
        links(reference::to_device(lattice, field)),
        solver(links, {0, 0, 0, 1}),
        term(spec.type->make(spec, {}, links, solver)),
        monomial(dynamic_cast<Monomial*>(term.get())) {}

  reference::Algebra force(ForceUse use = ForceUse::kick) {
    MomentumField field(lattice);
    Kick kick{field, use};
    monomial->add_force(kick, 1, work);
    kick.finish(solver, links);
    return reference::to_host(field);
  }

  Spinor noise() const {
    Spinor eta(lattice, monomial->flavours());
    RandomStream(RandomSettings{}, 0).gaussian(eta);
    return eta;
  }

  Lattice lattice;
  GaugeField links;
  QuarkSolver solver;
  std::unique_ptr<Term> term;
  Monomial* monomial;
  SolverWork work;
};

class Monomials : public testing::TestWithParam<std::string> {};

TEST_P(Monomials, MatchTmlqcd) {
  const std::string key = "monomials." + GetParam();
  const MonomialSpec spec = component_monomial(GetParam());
  Bed bed(spec, reference::component_links());
  Monomial& monomial = *bed.monomial;
  auto noise = reference::component_odd_field("eta", 2);
  noise.resize(noise.size() / 2 * monomial.flavours());
  const Spinor eta = reference::to_device(bed.lattice, noise, Parity::odd);
  const double trace_log = !spec.trace_log
                               ? 0
                               : test::component_value(spec.quark.is_doublet ? "trlog.cloverndtrlog.action"
                                                                             : "trlog.clovertrlog.action");

  EXPECT_NEAR(monomial.heat_bath(eta, bed.work), norm2(eta) + trace_log, 1e-10);
  const Spinor& phi = monomial.pseudofermion();
  EXPECT_NEAR(norm2(phi) / test::component_value(key + ".heatbath.norm2"), 1, 1e-12);
  EXPECT_LT(std::abs(dot(eta, phi) / test::component_complex(key + ".heatbath.overlap") - 1.0), 1e-12);
  if (test::has_component(key + ".heatbath.result")) {
    EXPECT_LT(
        reference::deviation(reference::to_host(phi, Parity::odd),
                             reference::component_odd_field("heatbath_" + GetParam(), monomial.flavours())),
        1e-11);
  }

  monomial.set_pseudofermion(eta.clone());
  EXPECT_NEAR((monomial.action(bed.work) - trace_log) / test::component_value(key + ".action"), 1, 1e-12);
  if (spec.type->has_force()) {
    EXPECT_LT(reference::deviation(bed.force(), reference::component_force("force_" + GetParam())), 1e-11);
  }
}

constexpr Extents small_size{4, 2, 2, 4};

TEST_P(Monomials, HeatBathGivesTheActionWithAndWithoutShortcuts) {
  for (const bool shortcuts : {true, false}) {
    MonomialSpec spec = component_monomial(GetParam());
    spec.solver.shortcuts = shortcuts;
    Bed bed(spec, reference::random_links(small_size, 0.3, 31));
    const double initial = bed.monomial->heat_bath(bed.noise(), bed.work);
    EXPECT_NEAR(bed.monomial->action(bed.work), initial, 1e-9);
  }
}

TEST_P(Monomials, EndAtTheFloorOfRounding) {
  for (const Precision precision : {Precision::full, Precision::half}) {
    MonomialSpec spec = component_monomial(GetParam());
    spec.solver.action_tolerance = precision == Precision::full ? 1e-22 : 1e-300;
    spec.solver.precision = precision;
    spec.solver.max_iterations = 2000;
    Bed bed(spec, reference::random_links({2, 2, 2, 4}, 0.3, 31));
    const double initial = bed.monomial->heat_bath(bed.noise(), bed.work);
    EXPECT_NEAR(bed.monomial->action(bed.work), initial, 1e-11);
  }
}

TEST(FailedCorrection, NamesTheRange) {
  for (const bool shortcuts : {true, false}) {
    MonomialSpec spec = component_monomial("ndcloverratcor");
    spec.quark.rational = {2, 1e-4, 0.01};
    spec.solver.shortcuts = shortcuts;
    if (shortcuts) spec.solver.max_iterations = 4;
    Bed bed(spec, reference::random_links({2, 2, 2, 2}, 0.3, 31));
    try {
      bed.monomial->heat_bath(bed.noise(), bed.work);
      ADD_FAILURE() << "it converged";
    } catch (const NumericalError& error) {
      EXPECT_NE(std::string(error.what()).find("rational.range, [0.0001, 0.01]"), std::string::npos);
    }
  }
}

class Forces : public Monomials {};

TEST_P(Forces, ForceIsTheDerivativeOfTheActionAndHalosChangeNoBit) {
  MonomialSpec spec = component_monomial(GetParam());
  spec.trace_log = spec.type != ratio_type;
  const auto start = reference::random_links(small_size, 0.3, 32);
  Bed bed(spec, start);
  bed.monomial->set_pseudofermion(bed.noise());
  const reference::Algebra force = bed.force();

  Bed with_halos(spec, start, {true, true, true, true});
  with_halos.monomial->set_pseudofermion(with_halos.noise());
  EXPECT_TRUE(with_halos.force() == force);

  MomentumField direction(bed.lattice);
  RandomStream({.seed = 5}, 0).gaussian(direction);
  const reference::Algebra omega = reference::to_host(direction);
  constexpr double step = 1e-5;
  drift(bed.links, direction, step);
  const double ahead = bed.monomial->action(bed.work);
  drift(bed.links, direction, -2 * step);
  const double difference = (ahead - bed.monomial->action(bed.work)) / (2 * step);
  EXPECT_NEAR(std::inner_product(force.begin(), force.end(), omega.begin(), 0.0), difference,
              1e-6 * std::sqrt(std::inner_product(force.begin(), force.end(), force.begin(), 0.0)));
}

INSTANTIATE_TEST_SUITE_P(Types, Monomials,
                         testing::Values("det", "detratio", "cloverdet", "cloverdetratio", "rat", "cloverrat",
                                         "ratcor", "cloverratcor", "ndrat", "ndcloverrat", "ndratcor",
                                         "ndcloverratcor"),
                         [](const auto& test) { return test.param; });

INSTANTIATE_TEST_SUITE_P(Types, Forces,
                         testing::Values("det", "detratio", "cloverdet", "cloverdetratio", "rat", "cloverrat",
                                         "ndrat", "ndcloverrat"),
                         [](const auto& test) { return test.param; });

// A correction has no force. That is right only if its action hardly moves, however far the links do.
class Corrections : public Monomials {};

TEST_P(Corrections, StayWithinTheRationalErrorAndHalosChangeNoBit) {
  const MonomialSpec spec = component_monomial(GetParam());
  EXPECT_FALSE(spec.type->has_force());
  const double delta = Zolotarev(spec.quark.rational.value()).delta();
  for (const int seed : {32, 33}) {
    const auto links = reference::random_links(small_size, 0.3, seed);
    Bed bed(spec, links);
    Bed with_halos(spec, links, {true, true, true, true});
    for (Bed* each : {&bed, &with_halos}) each->monomial->set_pseudofermion(each->noise());
    const double action = bed.monomial->action(bed.work);
    EXPECT_EQ(with_halos.monomial->action(with_halos.work), action);
    const double deviation = std::abs(action / norm2(bed.noise()) - 1);
    EXPECT_GT(deviation, 0);
    EXPECT_LT(deviation, delta);
  }
}

// The binomial series knows nothing of the range, and its sum is the exact correction on any mode.
TEST_P(Corrections, TakeTheModesOutsideTheRange) {
  MonomialSpec spec = component_monomial(GetParam());
  const auto links = reference::random_links({2, 2, 2, 4}, 0.3, 35);
  Bed probe(spec, links);
  probe.monomial->heat_bath(probe.noise(), probe.work);
  const SpectralRange spectrum = probe.monomial->spectrum().value();
  for (const double upper_end : {4.0, 0.7}) {
    SCOPED_TRACE(upper_end);
    spec.quark.rational = {4, 3 * spectrum.low, upper_end * spectrum.high, spectrum.low / 2};
    spec.solver.shortcuts = true;
    Bed bed(spec, links);
    const double initial = bed.monomial->heat_bath(bed.noise(), bed.work);
    EXPECT_NEAR(bed.monomial->action(bed.work) / initial, 1, 1e-11);
    spec.solver.shortcuts = false;
    Bed by_series(spec, links);
    for (Bed* each : {&bed, &by_series}) each->monomial->set_pseudofermion(each->noise());
    EXPECT_NEAR(by_series.monomial->action(by_series.work) / bed.monomial->action(bed.work), 1, 1e-11);
  }
}

INSTANTIATE_TEST_SUITE_P(Types, Corrections,
                         testing::Values("ratcor", "cloverratcor", "ndratcor", "ndcloverratcor"),
                         [](const auto& test) { return test.param; });

// From 8^4 sites on, heat baths are shorter, and the last force may give the final action.
class TrajectoryEnds : public Monomials {};

TEST_P(TrajectoryEnds, KeepTheActionWithinItsError) {
  MonomialSpec spec = component_monomial(GetParam());
  spec.solver.action_tolerance = 1e-9;
  spec.solver.force_tolerance = 1e-8;
  // The defaults of a CPU and of a GPU.
  for (const Precision precision : {Precision::full, Precision::half}) {
    SCOPED_TRACE(name(precision));
    spec.solver.precision = precision;
    Bed bed(spec, reference::random_links({8, 8, 8, 12}, 0.1, 34));
    const double initial = bed.monomial->heat_bath(bed.noise(), bed.work);
    const double error = 0.01 * spec.solver.action_tolerance * norm2(bed.monomial->pseudofermion());
    if (spec.type->has_force()) bed.force(ForceUse::closing);
    SolverWork work;
    EXPECT_NEAR(bed.monomial->action(work), initial, 2 * error);
    EXPECT_EQ(work.iterations == 0, spec.type->has_force());
  }
}

TEST(ClosingForce, GivesNoActionIfItIsTooLoose) {
  for (const char* name : {"cloverdetratio", "cloverrat"}) {
    MonomialSpec spec = component_monomial(name);
    spec.solver.action_tolerance = 1e-8;
    spec.solver.force_tolerance = 1e-2;
    Bed bed(spec, reference::random_links({8, 8, 8, 8}, 0.1, 34));
    bed.monomial->set_pseudofermion(bed.noise());
    bed.force(ForceUse::closing);
    SolverWork work;
    bed.monomial->action(work);
    EXPECT_GT(work.iterations, 0) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Types, TrajectoryEnds,
                         testing::Values("cloverdet", "cloverdetratio", "ndcloverrat", "ndcloverratcor"),
                         [](const auto& test) { return test.param; });

// Rough links around one site give Q Q^+ a local mode above all others. Just above the interval it grows
// too little to show in the norm of the residual, and yet its force would throw those links far off.
TEST(PolynomialForce, StaysBoundedAtALocalModeJustAboveItsInterval) {
  auto links = reference::random_links({8, 8, 8, 8}, 0.1, 36);
  std::ranges::copy(reference::random_su3(8, 0.8, 37), links.matrices.begin());
  MonomialSpec spec = component_monomial("ndcloverrat");
  spec.quark.csw = 3;
  spec.quark.rational = {6, 1e-3, 8};
  spec.poles = {0, 3};
  spec.solver.action_tolerance = 1e-6;
  spec.solver.force_tolerance = 1e-2;
  Bed probe(spec, links);
  probe.monomial->heat_bath(probe.noise(), probe.work);
  const double highest = probe.monomial->spectrum().value().high;
  const auto force_up_to = [&](double upper_end) {
    spec.polynomial = {1e-3, upper_end};
    Bed bed(spec, links);
    bed.monomial->set_pseudofermion(bed.noise());
    return bed.force();
  };
  const reference::Algebra right = force_up_to(1.2 * highest);
  for (const double share : {0.98, 0.972, 0.965, 0.96})
    EXPECT_LT(reference::deviation(force_up_to(share * highest), right), 0.1) << share;
}

TEST(TraceLog, OfOneFlavourMatchesTmlqcd) {
  MonomialSpec spec = component_monomial("cloverrat");
  spec.trace_log = true;
  spec.poles = {0, 0};
  Bed bed(spec, reference::component_links());
  const Spinor eta = bed.noise();
  EXPECT_NEAR(bed.monomial->heat_bath(eta, bed.work) - norm2(eta),
              test::component_value("trlog.clovertrlog_one_flavour.action"), 1e-10);
}

}  // namespace
}  // namespace trefoil
