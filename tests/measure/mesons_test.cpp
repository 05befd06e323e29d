#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "communication/ranks.h"
#include "measure/smearing.h"
#include "measure/watched_field.h"
#include "profile/profile.h"
#include "reference/dirac.h"
#include "solvers/multigrid/multigrid.h"

namespace trefoil {
namespace {

using test::rows_of;
using test::WatchedField;

constexpr Extents meson_lattice{2, 2, 4, 8};
const std::string smearing_keys = "smearing: {ape: {alpha: 0.4, steps: 2}, gaussian: {g: 0.3, steps: 3}}";

// Heavy, so that the solves are short.
void use_heavy_quarks(WatchedField& field) {
  for (Quark& quark : field.quarks) quark.kappa = 0.06;
  field.quarks[1].mu_sigma = 3;
  field.quarks[1].mu_delta = 2;
}

TEST(Mesons, OfEqualQuarksAreThePpOfTheCorrelators) {
  WatchedField field(reference::random_links(meson_lattice, 0.2, 1));
  for (const RandomSettings& random : {RandomSettings{Generator::philox, 9}, {Generator::ranlux, 9, 2}}) {
    const char* keys = "correlators: {every: 1, samples: 2}\nmesons: {quarks: [light, light], samples: 2}";
    const auto rows = rows_of(field.monitors(keys, random).on_stored_field(3));
    EXPECT_EQ(rows.at("mesons/light_light/source_slice"), rows.at("correlators/source_slice"));
    EXPECT_LT(reference::deviation(rows.at("mesons/light_light/pp"), rows.at("correlators/pp")), 1e-14);
  }
}

TEST(Mesons, WallsAverageToThePointSource) {
  if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide";
  WatchedField field(reference::random_links({2, 2, 2, 4}, 0.3, 2));
  use_heavy_quarks(field);
  const auto measure = [&](const std::string& source, int trajectory) {
    const std::string keys = fmt::format(
        "mesons: [{{name: a, quarks: [light, {{kappa: 0.07, mu: 2}}], {0}}}, {{name: b, quarks: [heavy, "
        "light], {0}}}]",
        source + ", solver: {tolerance: {action: 1e-6}}");
    const auto rows = rows_of(field.monitors(keys).on_stored_field(trajectory));
    std::vector<double> values = rows.at("mesons/a/pp");
    values.insert(values.end(), rows.at("mesons/b/matrix").begin(), rows.at("mesons/b/matrix").end());
    return values;
  };
  std::vector<double> exact(4 + 64);
  for (int site = 0; site < 8; ++site) {
    const auto values =
        measure(fmt::format("source: {{point: [{}, {}, {}, 3]}}", site % 2, site / 2 % 2, site / 4), 0);
    for (std::size_t i = 0; i < exact.size(); ++i) exact[i] += values[i] / 8;
  }
  constexpr int draws = 12;
  std::vector<double> mean(exact.size());
  std::vector<double> square(exact.size());
  for (int draw = 0; draw < draws; ++draw) {
    const auto values = measure("source: {wall: 3}, samples: 13", draw);
    for (std::size_t i = 0; i < exact.size(); ++i) {
      mean[i] += values[i] / draws;
      square[i] += values[i] * values[i] / draws;
    }
  }
  for (std::size_t i = 0; i < exact.size(); ++i)
    EXPECT_NEAR(mean[i], exact[i], 5 * std::sqrt((square[i] - mean[i] * mean[i]) / (draws - 1))) << i;
  EXPECT_LT(reference::deviation(mean, exact), 0.01);
}

TEST(Mesons, FromASmearedPointAreGaugeInvariant) {
  const reference::Links links = reference::random_links(meson_lattice, 0.3, 3);
  const auto measure = [](const reference::Links& host) {
    WatchedField field(host);
    use_heavy_quarks(field);
    const std::string keys =
        "mesons: {name: m, quarks: [light, heavy], source: {point: [1, 0, 3, 5]}, " + smearing_keys + "}";
    return rows_of(field.monitors(keys).on_stored_field(0));
  };
  const auto before = measure(links);
  const auto after = measure(gauge_transform(links, reference::random_su3(links.sites(), 1, 4)));
  for (const char* name : {"mesons/m/matrix", "mesons/m/matrix_local_sink"})
    EXPECT_LT(reference::deviation(after.at(name), before.at(name)), 1e-9) << name;
  EXPECT_GT(reference::deviation(before.at("mesons/m/matrix"), before.at("mesons/m/matrix_local_sink")), 0.1);
}

TEST(Mesons, SolveASharedPropagatorOnce) {
  WatchedField field(reference::random_links(meson_lattice, 0.2, 5));
  use_heavy_quarks(field);
  const auto walls_made = [] {
    std::int64_t launches = 0;
    for (const profile::Entry& entry : profile::report().tree)
      launches += entry.name == "wall source" ? entry.calls : 0;
    return launches / 2;
  };
  const std::string kaon = "{name: kaon, quarks: [light, {kappa: 0.06, mu: 1}], samples: 2}";
  const std::int64_t before = walls_made();
  const auto together = rows_of(
      field.monitors("mesons: [{quarks: [light, heavy]}, {quarks: [light, light], samples: 3}, " + kaon + "]")
          .on_stored_field(0));
  EXPECT_EQ(walls_made() - before, 3 + 2 + 1 + 2)
      << "light, strange, light of gamma_5 eta, and the doublet's flavours";
  EXPECT_EQ(together.at("mesons/kaon/pp"),
            rows_of(field.monitors("mesons: " + kaon).on_stored_field(0)).at("mesons/kaon/pp"));
}

TEST(Mesons, ShareOneMultigridSetUpWithTheOtherMonitors) {
  if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide into blocks";
  WatchedField field(reference::random_links({4, 4, 4, 4}, 0.2, 6));
  use_heavy_quarks(field);
  const auto measure = [&](const char* method) {
    const std::string keys = fmt::format(
        "correlators: {{every: 1, {0}}}\nreweighting: {{to: {{light: {{kappa: 0.0601}}}}, samples: 2, {0}}}\n"
        "mesons: {{quarks: [light, heavy], {0}}}",
        fmt::format("solver: {{method: {}}}", method));
    return rows_of(field.monitors(keys).on_stored_field(0));
  };
  const auto by_multigrid = measure("multigrid");
  EXPECT_EQ(field.solver.multigrid().upkeep().setups, 1);
  for (const auto& [name, values] : measure("cg")) {
    for (std::size_t i = 0; i < values.size(); ++i)
      EXPECT_NEAR(by_multigrid.at(name).at(i), values[i], 1e-8) << name;
  }
}

// On a disordered field the determinant of the sum has any phase, and a projection through U(3) would be
// wrong.
TEST(Smearing, AnApeLinkIsTheElementOfSu3ThatIsClosestToItsSum) {
  const reference::Links links = reference::random_links(meson_lattice, 1, 7);
  const Lattice lattice(reference::partition_for_ranks(meson_lattice));
  const reference::Links smeared = reference::to_host(ape_smeared(to_device(lattice, links), 0.5, 1));
  const std::vector<reference::Matrix> rivals = reference::random_su3(20, 0.5, 8);
  for (int site = 0; site < links.sites(); site += 3) {
    EXPECT_EQ(norm(smeared(site, time_direction) - links(site, time_direction)), 0);
    for (int mu = 0; mu < 3; ++mu) {
      reference::Matrix sum = links(site, mu);
      for (const int nu : {(mu + 1) % 3, (mu + 2) % 3}) {
        for (const int sign : {1, -1}) sum = sum + 0.5 * links.path(site, {{nu, sign}, {mu, 1}, {nu, -sign}});
      }
      const reference::Matrix& v = smeared(site, mu);
      EXPECT_LT(norm(dagger(v) * v - reference::Matrix(3, 1)), 1e-13);
      EXPECT_LT(std::abs(v(2, 2) - conj(v(0, 0) * v(1, 1) - v(0, 1) * v(1, 0))), 1e-13)
          << "the determinant is 1";
      const reference::Matrix overlap = dagger(v) * sum;
      for (int a = 0; a < 8; ++a) EXPECT_NEAR(trace(reference::gell_mann(a) * overlap).imag(), 0, 1e-12);
      for (const reference::Matrix& rival : rivals)
        EXPECT_LT(trace(rival * overlap).real(), trace(overlap).real());
    }
  }
}

TEST(Smearing, AGaussianStepCarriesTheBoundaryPhases) {
  const reference::Links links = reference::random_links(meson_lattice, 0.4, 9);
  WatchedField field(links);
  const reference::Quarks psi = reference::random_quarks(meson_lattice, 1, 10);
  FullSpinor smeared{reference::to_device(field.lattice, psi, Parity::even),
                     reference::to_device(field.lattice, psi, Parity::odd)};
  constexpr double g = 0.7;
  Smearer(field.solver.schur({}).fields(), {.ape_steps = 0, .g = g, .gaussian_steps = 1}).apply(smeared);
  reference::Quarks expected = psi;
  for (int site = 0; site < links.sites(); ++site) {
    for (int face = 0; face < 6; ++face) {
      const reference::Hop hop{face / 2, face % 2 == 0 ? 1 : -1};
      const double angle =
          hop.sign * std::numbers::pi * test::boundary_angles[hop.direction] / meson_lattice[hop.direction];
      const auto neighbour = psi.begin() + 12L * links.neighbour(site, hop);
      const reference::Vector moved =
          kronecker(reference::Matrix(4, std::polar(g, angle)), links.path(site, {hop})) *
          reference::Vector(neighbour, neighbour + 12);
      for (int i = 0; i < 12; ++i) expected[12 * site + i] += moved[i];
    }
  }
  reference::Quarks found = reference::to_host(smeared.even, Parity::even);
  const reference::Quarks odd = reference::to_host(smeared.odd, Parity::odd);
  for (std::size_t i = 0; i < found.size(); ++i) found[i] = (1 + 6 * g) * (found[i] + odd[i]);
  EXPECT_LT(reference::deviation(found, expected), 1e-14);
}

}  // namespace
}  // namespace trefoil
