#include "gauge/flow.h"

#include <gtest/gtest.h>

#include <numbers>

#include "gauge/action.h"
#include "reference/transfer.h"

namespace trefoil {
namespace {

FlowObservables flowed(const Lattice& lattice, const reference::Links& start, double time, int steps) {
  WilsonFlow flow(to_device(lattice, start));
  for (int step = 0; step < steps; ++step) flow.step(time / steps);
  return flow.observables();
}

TEST(WilsonFlow, IsOfThirdOrderAndSmoothes) {
  const Lattice lattice(reference::partition_for_ranks({2, 2, 4, 4}));
  const reference::Links start = reference::random_links(lattice.partition().global, 0.3, 5);
  const double rough = flowed(lattice, start, 0, 0).plaquette;
  EXPECT_NEAR(rough, plaquette(to_device(lattice, start)), 1e-14);
  const double coarse = flowed(lattice, start, 0.1, 40).plaquette;
  const double medium = flowed(lattice, start, 0.1, 80).plaquette;
  const double fine = flowed(lattice, start, 0.1, 160).plaquette;
  EXPECT_GT(fine, rough);
  EXPECT_NEAR(std::log2((coarse - medium) / (medium - fine)), 3, 0.15);
}

// One unit of flux along lambda_3 through the planes tx and yz solves the equations of motion. Each plaquette
// there is exp(i phi lambda_3), and the charge tends to 2 as phi does to 0.
TEST(WilsonFlow, LeavesConstantFluxWithItsCharge) {
  constexpr int length = 4;
  const double phi = 2 * std::numbers::pi / (length * length);
  const Lattice lattice(reference::partition_for_ranks({length, length, length, length}));
  reference::Links links = reference::random_links(lattice.partition().global, 0, 0);
  for (int site = 0; site < links.sites(); ++site) {
    const Extents x = coordinates(site, links.size);
    const auto phase = [&](int n) {
      return exponential(reference::Complex(0, n * phi) * reference::gell_mann(2));
    };
    for (const auto& [mu, nu] : {std::pair{3, 0}, {1, 2}}) {
      links(site, nu) = phase(x[mu]);
      if (x[mu] == length - 1) links(site, mu) = phase(-length * x[nu]);
    }
  }
  const FlowObservables result =
      flowed(lattice, gauge_transform(links, reference::random_su3(links.sites(), 1, 6)), 0.1, 2);
  EXPECT_NEAR(result.energy, 4 * std::pow(std::sin(phi), 2), 1e-13);
  EXPECT_NEAR(result.charge, 2 * std::pow(std::sin(phi) / phi, 2), 1e-13);
}

TEST(WilsonFlow, HalosChangeNoBit) {
  const Partition partition = reference::partition_for_ranks({2, 2, 4, 4});
  const reference::Links start = reference::random_links(partition.global, 0.5, 7);
  const FlowObservables plain = flowed(Lattice(partition), start, 0.1, 2);
  const FlowObservables with_halos = flowed(Lattice(partition, {true, true, true, true}), start, 0.1, 2);
  EXPECT_EQ(plain.plaquette, with_halos.plaquette);
  EXPECT_EQ(plain.energy, with_halos.energy);
  EXPECT_EQ(plain.charge, with_halos.charge);
}

}  // namespace
}  // namespace trefoil
