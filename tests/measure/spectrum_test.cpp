#include <gtest/gtest.h>

#include <Eigen/Eigenvalues>

#include "communication/ranks.h"
#include "measure/watched_field.h"
#include "reference/dirac.h"
#include "support/data.h"

namespace trefoil {
namespace {

// The eigenvalues of Q^+ Q, from the columns of the reference operator. As a real matrix it has each twice.
Eigen::VectorXd dense_spectrum(const reference::Links& links, const Quark& quark) {
  const reference::Dirac dirac(links, quark.kappa, quark.csw, test::boundary_angles);
  const int size = 12 * links.sites() * (quark.is_doublet ? 2 : 1);
  std::vector<reference::Quarks> columns;
  for (int k = 0; k < size; ++k) {
    if (!reference::is_odd(k / 12 % links.sites(), links.size)) continue;
    reference::Quarks unit(size);
    unit[k] = 1;
    columns.push_back(quark.is_doublet ? dirac.doublet_schur(2 * quark.kappa * quark.mu_sigma,
                                                             2 * quark.kappa * quark.mu_delta, unit)
                                       : dirac.schur(0, 0, unit));
  }
  const int n = size / 2;
  Eigen::MatrixXd square(2 * n, 2 * n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const reference::Complex entry = reference::dot(columns[i], columns[j]);
      square(i, j) = square(n + i, n + j) = entry.real();
      square(n + i, j) = entry.imag();
      square(i, n + j) = -entry.imag();
    }
  }
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(square, Eigen::EigenvaluesOnly).eigenvalues();
}

TEST(Spectrum, BothEndsAgreeWithDenseDiagonalisation) {
  if (ranks::count() > 1) GTEST_SKIP() << "the lattice is too small to divide";
  const reference::Links links = reference::random_links({2, 2, 2, 2}, 0.3, 11);
  test::WatchedField field(links);
  for (const Quark& quark :
       {test::heavy_quark(), Quark{"strange", 0.135, 1.6, 0, false, 0, 0, RationalRange{8, 1e-3, 4}}}) {
    field.quarks = {quark};
    const std::string keys = "spectrum: {every: 1, series: [{file_number: 3, quark: " + quark.name + "}]}";
    auto rows = test::rows_of(field.monitors(keys).before_trajectory(1));
    const Eigen::VectorXd exact = dense_spectrum(links, quark);
    EXPECT_NEAR(rows["spectrum/" + quark.name + "/lowest"].at(0) / exact.minCoeff(), 1, 1e-7);
    EXPECT_NEAR(rows["spectrum/" + quark.name + "/highest"].at(0) / exact.maxCoeff(), 1, 1e-7);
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
