#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>

#include "base/errors.h"
#include "measure/correlators.h"
#include "measure/watched_field.h"
#include "random/ranlux.h"
#include "reference/dirac.h"

namespace trefoil {
namespace {

using test::rows_of;
using test::texts_of;
using test::WatchedField;

constexpr Extents small_size{2, 2, 4, 8};

const std::string gauge_monitors = R"(
oriented_plaquettes: {every: 1}
flow: {every: 1, step: 0.02, max_time: 0.05}
polyakov: [{every: 1}, {every: 1, direction: z}]
)";
const std::string monitors_without_sources =
    gauge_monitors + "spectrum: {every: 1, series: [{quark: heavy, file_number: 2}]}\n";
const std::string all_monitors =
    monitors_without_sources + "correlators: {every: 2, samples: 2}\npion_norm: {every: 3}\n";
const std::string valence_monitors = R"(
reweighting: {every: 6, to: {light: {mu: 0.29}, heavy: {kappa: 0.1401}}, samples: 2}
mesons: {every: 6, quarks: [light, heavy], smearing: {ape: {steps: 2}, gaussian: {steps: 2}}}
low_modes: {every: 6, quark: light, count: 1, solver: {tolerance: {action: 1e-4}}}
)";

TrajectoryRecord record_of(std::int64_t number) {
  TrajectoryRecord record;
  record.number = number;
  return record;
}

TEST(Monitors, AreGaugeInvariant) {
  const reference::Links links = reference::random_links(small_size, 0.2, 1);
  const auto measure = [](const reference::Links& host) {
    return rows_of(WatchedField(host).monitors(monitors_without_sources).on_stored_field(3));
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
  const auto rows = rows_of(WatchedField(links).monitors(gauge_monitors).on_stored_field(0));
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
    const std::string keys = all_monitors + (random.generator == Generator::philox ? valence_monitors : "");
    WatchedField running(links);
    const Monitors online = running.monitors(keys, random, 4);
    online.after_trajectory(record_of(4));
    auto rows = rows_of(online.after_trajectory(record_of(6)));
    rows.merge(rows_of(online.before_trajectory(7)));
    WatchedField stored(links, {true, true, true, true});
    EXPECT_EQ(rows_of(stored.monitors(keys, random, 4).on_stored_field(6)), rows);
  }
}

TEST(Monitors, RanluxSlicesFollowOneStream) {
  WatchedField field(reference::random_links(small_size, 0.2, 6));
  for (const bool pion_norm_first : {false, true}) {
    const std::string settings = fmt::format(
        "correlators: [{{every: 2, samples: 2, {0}}}, {{every: 5, name: other, {0}}}]\n"
        "pion_norm: {{every: 3, before_correlators: {1}, {0}}}",
        "solver: {tolerance: {action: 0.1}}", pion_norm_first);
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
  const std::string settings = gauge_monitors +
                               "correlators: {every: 2, all_time_slices: true}\n"
                               "pion_norm: {every: 3}\nreversibility: {every: 4}";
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
  for (const auto& [file, text] : texts) EXPECT_TRUE(identify_monitor_file(file)) << file;
}

TEST(Monitors, OfOneKindKeepTheirResultsApart) {
  WatchedField field(reference::random_links(small_size, 0.2, 8));
  const auto measure = [&](const char* keys) { return field.monitors(keys).on_stored_field(7); };
  const Measurement both =
      measure("flow: [{every: 1, max_time: 0.01}, {every: 2, name: 2x, step: 0.02, max_time: 0.01}]");
  EXPECT_EQ(rows_of(both).at("flow/energy"),
            rows_of(measure("flow: {every: 1, max_time: 0.01}")).at("flow/energy"));
  const Measurement coarse = measure("flow: {every: 1, step: 0.02, max_time: 0.01}");
  EXPECT_EQ(rows_of(both).at("flow/2x/energy"), rows_of(coarse).at("flow/energy"));
  EXPECT_EQ(texts_of(both).at("flow-2x.gradflow.000007"), texts_of(coarse).at("gradflow.000007"));
  for (const char* clash :
       {"flow: [{every: 1}, {every: 2}]", "polyakov: [{every: 1}, {every: 2, direction: t}]",
        "flow: [{every: 1, name: a}, {every: 2, name: a}]", "flow: {every: 1, name: value}"}) {
    EXPECT_THROW(field.monitors(clash), InputError) << clash;
  }
}

TEST(Monitors, NameThemselvesWhenASolveFails) {
  WatchedField field(reference::random_links(small_size, 0.2, 7));
  try {
    field.monitors("correlators: {every: 1, solver: {max_iterations: 2}}").on_stored_field(0);
    FAIL() << "two iterations were enough";
  } catch (const NumericalError& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("the correlators monitor: ")) << error.what();
  }
}

}  // namespace
}  // namespace trefoil
