#include <gtest/gtest.h>

#include "communication/ranks.h"
#include "measure/dense_spectrum.h"
#include "support/data.h"

namespace trefoil {
namespace {

TEST(Spectrum, BothEndsAgreeWithDenseDiagonalisation) {
  if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide";
  const reference::Links links = reference::random_links({2, 2, 2, 2}, 0.3, 11);
  test::WatchedField field(links);
  for (const Quark& quark :
       {test::heavy_quark(), Quark{"strange", 0.135, 1.6, 0, false, 0, 0, RationalRange{8, 1e-3, 4}}}) {
    field.quarks = {quark};
    const std::string keys = "spectrum: {every: 1, series: [{file_number: 3, quark: " + quark.name + "}]}";
    auto rows = test::rows_of(field.monitors(keys).before_trajectory(1));
    const std::vector<double> exact = test::dense_spectrum(links, quark);
    EXPECT_NEAR(rows["spectrum/" + quark.name + "/lowest"].at(0) / exact.front(), 1, 1e-7);
    EXPECT_NEAR(rows["spectrum/" + quark.name + "/highest"].at(0) / exact.back(), 1, 1e-7);
  }
}

TEST(Spectrum, MatchesTmlqcdInItsFile) {
  test::WatchedField field(reference::component_links(), {}, {0, 0, 0, 1});
  const auto parameter = [](const std::string& name) {
    return test::component_value("operators.Qh.parameters." + name);
  };
  const double kappa = parameter("kappa");
  const Quark quark{"heavy",
                    kappa,
                    parameter("CSW"),
                    0,
                    true,
                    parameter("2KappaMubar") / (2 * kappa),
                    parameter("2KappaEpsbar") / (2 * kappa),
                    RationalRange{8, 1e-3, 10}};
  field.quarks = {quark};
  const char* keys = R"(spectrum: {every: 2, series: [{quark: heavy, file_number: 4},
      {quark: heavy, file_number: 5, every: 4}, {quark: heavy, file_number: 6, every: 0}]})";
  const Measurement measurement = field.monitors(keys).before_trajectory(0);

  ASSERT_EQ(measurement.rows.size(), 2);
  EXPECT_NEAR(
      measurement.rows[0].values.at(0) / test::component_value("operators.Qh_Qhdagger.eigenvalue_min"), 1,
      1e-6);
  EXPECT_NEAR(
      measurement.rows[1].values.at(0) / test::component_value("operators.Qh_Qhdagger.eigenvalue_max"), 1,
      1e-6);
  const std::string line = "-00000001 5.33427e-04 2.63972e-01 1.00000e-04 1.00000e+00\n";
  EXPECT_EQ(test::texts_of(measurement),
            (std::map<std::string, std::string>{{"monomial-04.data", line}, {"monomial-05.data", line}}));
}

// On this field the highest Ritz value rests at 5.87018e-01 for a while. The line is tmLQCD's.
TEST(Spectrum, OutlastsAStall) {
  test::WatchedField field(reference::stored_links("runs/tm211-ndrat-mixed/start.ildg", {4, 4, 4, 4}), {},
                           {0, 0, 0, 1});
  field.quarks = {{"heavy", 0.16, 0, 0, true, 0.40625, 0.3125, RationalRange{8, 0.003, 4}}};
  EXPECT_EQ(field.monitors("spectrum: {every: 1, series: [{quark: heavy, file_number: 2}]}")
                .before_trajectory(0)
                .texts.at(0)
                .text,
            "-00000001 1.47172e-02 5.87022e-01 7.50000e-04 1.00000e+00\n");
}

}  // namespace
}  // namespace trefoil
