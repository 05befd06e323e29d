#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "measure/quark_monitors.h"
#include "measure/watched_field.h"
#include "random/ranlux.h"
#include "reference/dirac.h"

namespace trefoil {
namespace {

using test::rows_of;
using test::texts_of;
using test::WatchedField;

constexpr Extents small_size{2, 2, 4, 8};

MonitorSettings monitors_without_sources() {
  MonitorSettings settings;
  settings.oriented_plaquettes_every = 1;
  settings.spectrum.series = {{1, test::heavy_quark(), 2}};
  settings.flow = {1, 0.02, 0.05};
  settings.polyakov = {{1, time_direction}, {1, 2}};
  return settings;
}

MonitorSettings all_monitors() {
  MonitorSettings settings = monitors_without_sources();
  settings.correlators = {2, test::light_quark(), 2, false, {}};
  settings.pion_norm = {3, test::light_quark(), {}, false};
  return settings;
}

TrajectoryRecord record_of(std::int64_t number) {
  TrajectoryRecord record;
  record.number = number;
  return record;
}

TEST(Monitors, AreGaugeInvariant) {
  const reference::Links links = reference::random_links(small_size, 0.2, 1);
  const auto measure = [](const reference::Links& host) {
    return rows_of(WatchedField(host).monitors(monitors_without_sources()).on_stored_field(3));
  };
  const auto before = measure(links);
  const auto after = measure(gauge_transform(links, reference::random_su3(links.sites(), 1, 2)));
  EXPECT_EQ(before.size(), 10);
  for (const auto& [name, values] : before) {
    EXPECT_LT(reference::deviation(after.at(name), values), name.starts_with("spectrum") ? 1e-6 : 1e-11)
        << name;
  }
}

TEST(Monitors, LoopsAreTheProductsOfTheirLinks) {
  const reference::Links links = reference::random_links(small_size, 0.2, 3);
  MonitorSettings settings = monitors_without_sources();
  settings.spectrum = {};
  const auto rows = rows_of(WatchedField(links).monitors(settings).on_stored_field(0));
  const auto mean_trace = [&](const auto& loop_at) {
    reference::Complex total = 0;
    for (int site = 0; site < links.sites(); ++site) total += trace(loop_at(site));
    return total / (3.0 * links.sites());
  };
  for (const auto& [name, direction] : {std::pair{"polyakov/z", 2}, {"polyakov/t", 3}}) {
    const auto loop = mean_trace([&, mu = direction](int site) {
      reference::Matrix product(3, 1);
      for (int step = 0; step < links.size[mu]; ++step, site = links.neighbour(site, {mu, 1}))
        product = product * links(site, mu);
      return product;
    });
    EXPECT_LT(reference::deviation(rows.at(name), {loop.real(), loop.imag()}), 1e-12) << name;
  }
  std::vector<double> planes;
  for (const auto& plane : {std::array{3, 0}, {3, 1}, {3, 2}, {0, 1}, {0, 2}, {1, 2}}) {
    planes.push_back(mean_trace([&](int site) { return links.leaves(site, plane[0], plane[1]); }).real() / 4);
  }
  EXPECT_LT(reference::deviation(rows.at("oriented_plaquettes"), planes), 1e-14);
}

TEST(Monitors, ContractionsAreTheBilinearsOfTheirGammaMatrices) {
  const Lattice lattice(reference::partition_for_ranks(small_size));
  const reference::Quarks psi = reference::random_quarks(small_size, 1, 4);
  const int source_slice = 5;
  const Correlators c = contract(
      {reference::to_device(lattice, psi, Parity::even), reference::to_device(lattice, psi, Parity::odd)},
      {0, 0, time_direction, source_slice});
  const auto bilinear = [&](const reference::Matrix& spin) {
    const reference::Matrix matrix = kronecker(spin, reference::Matrix(3, 1));
    std::vector<double> sums(8);
    for (int site = 0; site < lattice.global_volume(); ++site) {
      const reference::Vector v(psi.begin() + 12L * site, psi.begin() + 12L * (site + 1));
      sums[(site / 16 - source_slice + 8) % 8] += reference::dot(v, matrix * v).real() * 2 / 16;
    }
    return sums;
  };
  const reference::Matrix gamma_t = reference::gamma(time_direction);
  EXPECT_LT(reference::deviation(c.pp, bilinear(reference::Matrix(4, 1))), 1e-14);
  EXPECT_LT(reference::deviation(c.pa, bilinear(gamma_t)), 1e-14);
  EXPECT_LT(reference::deviation(c.p4, bilinear(reference::Complex(0, 1) * gamma_t * reference::gamma5())),
            1e-14);
}

TEST(Monitors, OfflineWithHalosEqualsOnlineBitForBit) {
  const reference::Links links = reference::random_links(small_size, 0.2, 5);
  for (const RandomSettings& random : {RandomSettings{Generator::philox, 9}, {Generator::ranlux, 9, 2}}) {
    WatchedField running(links);
    const Monitors online = running.monitors(all_monitors(), random, 4);
    online.after_trajectory(record_of(4));
    auto rows = rows_of(online.after_trajectory(record_of(6)));
    rows.merge(rows_of(online.before_trajectory(7)));
    WatchedField stored(links, {true, true, true, true});
    EXPECT_EQ(rows_of(stored.monitors(all_monitors(), random, 4).on_stored_field(6)), rows);
  }
}

TEST(Monitors, RanluxSlicesFollowOneStream) {
  WatchedField field(reference::random_links(small_size, 0.2, 6));
  MonitorSettings settings;
  settings.correlators = all_monitors().correlators;
  settings.pion_norm = all_monitors().pion_norm;
  settings.correlators.solver.action_tolerance = settings.pion_norm.solver.action_tolerance = 0.1;
  for (const bool pion_norm_first : {false, true}) {
    settings.pion_norm.before_correlators = pion_norm_first;
    const Monitors monitors = field.monitors(settings, {Generator::ranlux, 77, 1}, 3);
    Ranlux slices = Ranlux::ranlxs(0, 77 ^ 3);
    for (int number = 3; number <= 12; ++number) {
      std::vector<double> expected;
      if (number % 3 == 0 && pion_norm_first) slices.skip(1);
      if (number % 2 == 0) expected = {std::floor(8 * slices.next()), std::floor(8 * slices.next())};
      if (number % 3 == 0 && !pion_norm_first) slices.skip(1);
      EXPECT_EQ(rows_of(monitors.after_trajectory(record_of(number)))["correlators/source_slice"], expected);
    }
  }
}

TEST(Monitors, WriteTmlqcdsFormats) {
  WatchedField cold(reference::random_links({2, 2, 4, 4}, 0, 0));
  MonitorSettings settings = all_monitors();
  settings.correlators.all_time_slices = true;
  TrajectoryRecord record = record_of(12);
  record.reversibility = {-1.5e-9, 2e-8, 3e-13, 4e-15};
  const auto texts = texts_of(cold.monitors(settings).after_trajectory(record));

  EXPECT_EQ(texts.at("return_check.data"),
            "00000012 ddh = -1.5000e-09 ddh/dh = 2.0000e-08 ddh/H = 3.0000e-13 ddU= 4.0000e-15\n");
  EXPECT_EQ(texts.at("polyakovloop_dir3"),
            "  12\t 3\t   1.0000000000000000e+00\t   0.0000000000000000e+00\n");
  EXPECT_TRUE(texts.at("oriented_plaquettes.data").starts_with("00000012 1.000000000000 1.000000000000 "));
  std::string zeros;
  for (int column = 0; column < 6; ++column) zeros += "0.000000000000 ";
  EXPECT_EQ(texts.at("gradflow.000012"),
            "traj t P Eplaq Esym tsqEplaq tsqEsym Wsym Qsym\n000012 0.020000 1.000000000000 " + zeros +
                "\n000012 0.060000 1.000000000000 " + zeros + "\n");
  EXPECT_TRUE(texts.at("onlinemeas.t003.000012").ends_with("  0.000000e+00\n"));
  EXPECT_TRUE(texts.at("pionnormcorrelator_finiteT.000012").starts_with("1  1  0  "));
  EXPECT_TRUE(texts.at("pion_norm.data").starts_with("12\t "));
  EXPECT_EQ(texts.size(), 11);
}

TEST(Monitors, NameThemselvesWhenASolveFails) {
  WatchedField field(reference::random_links(small_size, 0.2, 7));
  MonitorSettings settings;
  settings.correlators = all_monitors().correlators;
  settings.correlators.solver.max_iterations = 2;
  try {
    field.monitors(settings).on_stored_field(0);
    FAIL() << "two iterations were enough";
  } catch (const NumericalError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("the correlators monitor: ")) << error.what();
  }
}

}  // namespace
}  // namespace trefoil
