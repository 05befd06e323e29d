#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "hmc/hmc.h"
#include "random/stream.h"
#include "reference/transfer.h"
#include "solvers/quark_solver.h"

namespace trefoil {
namespace {

constexpr Extents trajectory_size{2, 2, 2, 4};

HmcSpec four_flavours(Scheme scheme, int steps) {
  const Quark light{"light", 0.13, 1.5, 0.3, false, 0, 0, std::nullopt};
  const Quark heavy{"heavy", 0.13, 1.5, 0, true, 0.6, 0.4, RationalRange{4, 0.02, 4}};
  SolverSettings solver;
  solver.force_tolerance = solver.action_tolerance = 1e-12;
  HmcSpec spec;
  spec.gauge = {2.0, -0.331, 0};
  spec.monomials = {{det_type, "det", 0, light, light, {0.3, 0}, {}, true, solver},
                    {ratio_type, "ratio", 1, light, light, {0, 0.3}, {}, false, solver},
                    {rational_type, "poles", 1, heavy, heavy, {}, {0, 3}, true, solver},
                    {correction_type, "correction", 0, heavy, heavy, {}, {}, false, solver}};
  const double lambda = scheme == Scheme::two_mn_fg ? 1.0 / 6 : 0.19;
  spec.integrator = {0.1, {{scheme, 1, lambda}, {scheme, steps, lambda}}};
  return spec;
}

struct Outcome {
  TrajectoryRecord record;
  reference::Links links;
};

Outcome one_trajectory(const HmcSpec& spec, const TrajectoryRequest& request = {}) {
  const Lattice lattice(reference::partition_for_ranks(trajectory_size));
  GaugeField links = reference::to_device(lattice, reference::random_links(trajectory_size, 0.25, 41));
  QuarkSolver solver(links, spec.theta);
  RandomStream random({}, 0);
  TrajectoryRecord record = Hmc(spec, links, solver).run(request, random);
  return {std::move(record), reference::to_host(links)};
}

// Without the correction's share: it has no force, so no step size removes that.
double integration_error(Scheme scheme, int steps) {
  const TrajectoryRecord record = one_trajectory(four_flavours(scheme, steps)).record;
  return record.dh - record.monomials.back().action_change;
}

TEST(Trajectory, EnergyErrorFallsWithTheOrderOfTheScheme) {
  for (const auto& [scheme, order] : {std::pair{Scheme::leapfrog, 2},
                                      {Scheme::two_mn, 2},
                                      {Scheme::two_mn_position, 2},
                                      {Scheme::two_mn_fg, 4},
                                      {Scheme::abadaba, 4},
                                      {Scheme::omf4, 4}}) {
    // The small h^4 terms of these two take over late.
    const int steps = scheme == Scheme::omf4 || scheme == Scheme::abadaba ? 6 : 2;
    const double coarse = integration_error(scheme, steps);
    const double fine = integration_error(scheme, 2 * steps);
    EXPECT_NEAR(std::log2(coarse / fine), order, 0.2)
        << static_cast<int>(scheme) << ": dH " << coarse << ", " << fine;
  }
}

TEST(Trajectory, IsReversibleAndItsChecksLeaveNoTrace) {
  const HmcSpec spec = four_flavours(Scheme::two_mn_fg, 2);
  const Outcome plain = one_trajectory(spec);
  const Outcome checked = one_trajectory(spec, {.measure_forces = true, .check_reversibility = true});
  const Reversibility back = checked.record.reversibility.value_or(Reversibility{1, 1, 1, 1});
  EXPECT_LT(std::abs(back.ddh), 1e-10);
  EXPECT_LT(back.ddu, 1e-14);
  EXPECT_EQ(checked.record.dh, plain.record.dh);
  EXPECT_EQ(checked.record.plaquette, plain.record.plaquette);
  for (std::size_t i = 0; i < spec.monomials.size(); ++i) {
    EXPECT_EQ(checked.record.monomials[i].force.iterations, plain.record.monomials[i].force.iterations);
    EXPECT_EQ(checked.record.monomials[i].action.iterations, plain.record.monomials[i].action.iterations);
  }
}

TEST(Trajectory, PolynomialForcesAreReversibleAtAnyAccuracy) {
  HmcSpec spec = four_flavours(Scheme::two_mn_fg, 2);
  const double exact = one_trajectory(spec).record.dh;
  spec.monomials[2].polynomial = {0.02, 4};
  spec.monomials[2].solver.precision = Precision::full;  // nothing refines a polynomial
  EXPECT_NEAR(one_trajectory(spec).record.dh, exact, 1e-9);
  spec.monomials[2].solver.force_tolerance = 1e-2;
  const TrajectoryRecord rough = one_trajectory(spec, {.check_reversibility = true}).record;
  EXPECT_GT(std::abs(rough.dh - exact), 1e-6);
  const Reversibility back = rough.reversibility.value_or(Reversibility{1, 1, 1, 1});
  EXPECT_LT(std::abs(back.ddh), 1e-10);
  EXPECT_LT(back.ddu, 1e-14);
}

TEST(Trajectory, FailedSolveNamesItsMonomialEvenWhileThermalising) {
  HmcSpec spec = four_flavours(Scheme::two_mn, 1);
  spec.monomials[0].solver.max_iterations = 1;
  try {
    one_trajectory(spec, {.thermalising = true});
    FAIL() << "no error";
  } catch (const NumericalError& failure) {
    EXPECT_TRUE(std::string(failure.what()).starts_with("monomial det: CG failed")) << failure.what();
  }
}

}  // namespace
}  // namespace trefoil
