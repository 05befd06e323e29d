#include "gauge/action.h"

#include <gtest/gtest.h>

#include <numeric>

#include "gauge/update.h"
#include "random/stream.h"
#include "reference/transfer.h"
#include "support/data.h"

namespace trefoil {
namespace {

using reference::partition_for_ranks;
using reference::to_device;
using reference::to_host;
using test::component_value;

constexpr GaugeAction lopsided_iwasaki{.beta = 1.9, .c1 = -0.331, .anisotropy = 0.2};
constexpr GaugeAction lopsided_wilson{.beta = 5.7, .c1 = 0, .anisotropy = -0.1};

MomentumField force_of(const GaugeField& links, const GaugeAction& action) {
  MomentumField force(links.lattice());
  gauge_kick(force, links, action, -1);
  return force;
}

TEST(GaugeAction, MatchesTmlqcd) {
  const Lattice lattice(partition_for_ranks(reference::component_size));
  const GaugeField links = to_device(lattice, reference::component_links());
  EXPECT_NEAR(plaquette(links), component_value("gauge.plaquette"), 1e-14);
  EXPECT_NEAR(loop_averages(links).rectangle, component_value("gauge.rectangle"), 1e-14);
  const double beta = component_value("gauge.beta");
  for (const auto& [type, c1] :
       {std::pair{"Wilson", 0.0}, {"tlsym", -0.083333333}, {"Iwasaki", -0.331}, {"DBW2", -1.4088}}) {
    EXPECT_NEAR(gauge_action(links, {beta, c1}) / component_value(std::string("gauge.action.") + type), 1,
                1e-14);
  }
  const MomentumField force = force_of(links, {beta, -0.331});
  EXPECT_LT(reference::deviation(to_host(force), reference::component_force("force_gauge")), 1e-14);
}

TEST(GaugeAction, ColdFieldIsTheMinimum) {
  const Lattice lattice(partition_for_ranks({2, 2, 4, 4}));
  GaugeField links(lattice);
  cold_start(links);
  EXPECT_EQ(plaquette(links), 1);
  EXPECT_EQ(loop_averages(links).rectangle, 1);
  EXPECT_EQ(squared_force(force_of(links, lopsided_iwasaki)).max, 0);
}

TEST(GaugeAction, IsGaugeInvariant) {
  const Lattice lattice(partition_for_ranks({2, 6, 4, 4}));
  const reference::Links before = reference::random_links(lattice.partition().global, 0.3, 1);
  const GaugeField links = to_device(lattice, before);
  const GaugeField rotated =
      to_device(lattice, gauge_transform(before, reference::random_su3(before.sites(), 1, 2)));
  EXPECT_NEAR(gauge_action(rotated, lopsided_iwasaki) / gauge_action(links, lopsided_iwasaki), 1, 1e-13);
  const SquaredForce size = squared_force(force_of(links, lopsided_iwasaki));
  const SquaredForce rotated_size = squared_force(force_of(rotated, lopsided_iwasaki));
  EXPECT_NEAR(rotated_size.mean / size.mean, 1, 1e-13);
  EXPECT_NEAR(rotated_size.max / size.max, 1, 1e-13);
}

TEST(GaugeAction, ForceIsTheDerivative) {
  const Lattice lattice(partition_for_ranks({6, 2, 4, 4}));
  const GaugeField links = to_device(lattice, reference::random_links(lattice.partition().global, 0.4, 3));
  MomentumField direction(lattice);
  RandomStream({}, 0).gaussian(direction);
  const reference::Algebra p = to_host(direction);
  for (const GaugeAction& action : {lopsided_iwasaki, lopsided_wilson}) {
    const auto action_at = [&](double h) {
      GaugeField moved(lattice);
      moved.copy_from(links);
      drift(moved, direction, h);
      return gauge_action(moved, action);
    };
    const reference::Algebra force = to_host(force_of(links, action));
    const double slope = std::inner_product(p.begin(), p.end(), force.begin(), 0.0);
    EXPECT_NEAR((action_at(1e-5) - action_at(-1e-5)) / 2e-5 / slope, 1, 1e-7);
  }
}

// Also shows that reading two rows of projected links, as a running chain does, gives the bits of reading all
// three, as a resumed one does.
TEST(GaugeAction, HalosAndTwoRowLoadsChangeNoBit) {
  const Partition partition = partition_for_ranks({2, 6, 4, 4});
  const Lattice plain(partition);
  const Lattice with_halos(partition, {true, true, true, true});
  GaugeField links(plain);
  RandomStream({}, 0).hot_start(links);
  const GaugeField copy = to_device(with_halos, to_host(links));
  ASSERT_TRUE(links.is_projected());
  ASSERT_FALSE(copy.is_projected());
  for (const GaugeAction& action : {lopsided_iwasaki, lopsided_wilson}) {
    EXPECT_EQ(gauge_action(links, action), gauge_action(copy, action));
    EXPECT_TRUE(to_host(force_of(links, action)) == to_host(force_of(copy, action)));
  }
}

}  // namespace
}  // namespace trefoil
