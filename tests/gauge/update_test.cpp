#include "gauge/update.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "gauge/action.h"
#include "lattice/su3.h"
#include "random/stream.h"
#include "reference/transfer.h"
#include "support/data.h"

namespace trefoil {
namespace {

constexpr RandomSettings component_stream{Generator::ranlux, 777, 1};

TEST(Exponential, IsExactToRoundingAtEverySize) {
  // The second and third have a double eigenvalue and a zero one, where closed formulae lose digits.
  for (const Algebra& p :
       {Algebra{0.3, -1.1, 0.7, 0.2, 1.6, -0.4, 0.9, -0.8}, Algebra{0, 0, 0, 0, 0, 0, 0, 1}, Algebra{1}}) {
    for (const double h : {0.0, 1e-9, -0.01, 0.33, 0.866, -2.0, 30.0}) {
      reference::Matrix exponent(3);
      for (int a = 0; a < 8; ++a)
        exponent = exponent + reference::Complex(0, h * p[a]) * reference::gell_mann(a);
      reference::Matrix error = reference::exponential(exponent);
      const Matrix result = exponential(h, p);
      for (int k = 0; k < 9; ++k) {
        error(k / 3, k % 3) -= reference::Complex(result(k / 3, k % 3).re, result(k / 3, k % 3).im);
      }
      EXPECT_LT(norm(error), 2e-15 * (1 + std::abs(h))) << h;
    }
  }
}

TEST(Exponential, PassesOnWhatIsNotFinite) {
  EXPECT_TRUE(std::isnan(trace(exponential(std::numeric_limits<double>::infinity(), {1})).re));
  EXPECT_TRUE(std::isnan(trace(exponential(1, {std::nan("")})).re));
}

TEST(Drift, MatchesTmlqcdAndIsReversible) {
  const Lattice lattice(reference::partition_for_ranks(reference::component_size));
  const GaugeField start = to_device(lattice, reference::component_links());
  MomentumField momenta(lattice);
  RandomStream(component_stream, 0).gaussian(momenta);
  EXPECT_NEAR(kinetic_energy(momenta) / test::component_value("momenta.kinetic_term"), 1, 1e-13);

  GaugeField links(lattice);
  links.copy_from(start);
  const double h = test::component_value("drift.h");
  drift(links, momenta, h);
  EXPECT_NEAR(plaquette(links), test::component_value("drift.plaquette"), 1e-13);
  EXPECT_LT(
      norm(reference::to_host(links)(0, time_direction) - reference::component_matrix("drift.first_link")),
      1e-13);
  drift(links, momenta, -h);
  EXPECT_LT(link_distance(links, start), 1e-15);
}

TEST(HotStart, MatchesTmlqcd) {
  const Lattice lattice(reference::partition_for_ranks(reference::component_size));
  GaugeField links(lattice);
  RandomStream(component_stream, 0).hot_start(links);
  EXPECT_NEAR(plaquette(links), test::component_value("hot_start.plaquette"), 1e-14);
  EXPECT_LT(norm(reference::to_host(links)(0, time_direction) -
                 reference::component_matrix("hot_start.first_link")),
            1e-14);
}

TEST(Projection, RepairsScaledLinksByTheirDistance) {
  const Lattice lattice(reference::partition_for_ranks({2, 2, 4, 4}));
  reference::Links host = reference::random_links(lattice.partition().global, 1, 4);
  const GaugeField unitary = to_device(lattice, host);
  for (reference::Matrix& u : host.matrices) u = 1.01 * u;
  GaugeField links = to_device(lattice, host);
  EXPECT_NEAR(link_distance(links, unitary), 0.01 * std::sqrt(3.0) / 3, 1e-15);
  project_to_su3(links);
  EXPECT_LT(link_distance(links, unitary), 1e-14);
}

TEST(Momenta, KicksAndSizes) {
  const Lattice lattice(reference::partition_for_ranks({2, 2, 4, 12}));
  reference::Algebra host(32 * lattice.global_volume(), 0.5);
  host.back() = 1.5;
  MomentumField momenta(lattice);
  kick(momenta, reference::to_device(lattice, host), 2);
  EXPECT_EQ(reference::to_host(momenta).back(), -3);
  EXPECT_EQ(squared_force(momenta).max, 16);
  EXPECT_DOUBLE_EQ(squared_force(momenta).mean, 8 + 8.0 / (4 * 192));
}

}  // namespace
}  // namespace trefoil
