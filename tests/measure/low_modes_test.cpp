#include <fmt/core.h>
#include <gtest/gtest.h>

#include "communication/ranks.h"
#include "measure/dense_spectrum.h"

namespace trefoil {
namespace {

void expect_dense_values(const reference::Links& links, const Quark& quark, int count) {
  test::WatchedField field(links);
  field.quarks = {quark};
  const std::string keys = fmt::format("low_modes: {{quark: {}, count: {}}}", quark.name, count);
  const std::vector<double> found =
      test::rows_of(field.monitors(keys).on_stored_field(0)).at("low_modes/" + quark.name);
  const std::vector<double> exact = test::dense_spectrum(links, quark);
  ASSERT_EQ(found.size(), count);
  for (int i = 0; i < count; ++i)
    EXPECT_NEAR(found[i], exact[i], 1e-10 * exact[i] + 1e-14) << keys << ", mode " << i;
}

class LowModes : public testing::Test {
 protected:
  void SetUp() override {
    if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide";
  }

  static constexpr Extents size{2, 2, 2, 2};
  const reference::Links links = reference::random_links(size, 0.3, 11);
};

TEST_F(LowModes, AreThoseOfTheDenseMatrix) {
  expect_dense_values(links, test::heavy_quark(), 5);
  expect_dense_values(links, {.name = "critical", .kappa = 0.19, .csw = 1.5, .mu = 1e-4, .rational = {}}, 1);
  expect_dense_values(links, test::light_quark(), 96);
}

TEST_F(LowModes, ComeWithTheirMultiplicity) {
  Quark degenerate = test::heavy_quark();
  degenerate.mu_delta = 0;
  expect_dense_values(links, degenerate, 6);
  // On a cold field each level holds 12 modes or more, and so may fill the whole block.
  for (const int count : {3, 14})
    expect_dense_values(reference::random_links(size, 0, 0), test::light_quark(), count);
}

TEST(LowModesByMultigrid, AreThoseOfTheFiltersAlone) {
  if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide";
  test::WatchedField field(reference::random_links({4, 4, 4, 4}, 0.3, 11));
  field.quarks = {test::light_quark()};
  const auto lowest = [&](const char* method) {
    const auto keys = fmt::format("low_modes: {{quark: light, count: 2, solver: {{method: {}}}}}", method);
    return test::rows_of(field.monitors(keys).on_stored_field(0)).at("low_modes/light");
  };
  const std::vector<double> filtered = lowest("cg");
  const std::vector<double> inverted = lowest("multigrid");
  EXPECT_NE(inverted, filtered);
  for (int i = 0; i < 2; ++i) EXPECT_NEAR(inverted.at(i), filtered.at(i), 1e-10 * filtered.at(i));
}

}  // namespace
}  // namespace trefoil
