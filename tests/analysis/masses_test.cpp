#include <array>

#include "reports.h"

namespace trefoil::analysis {
namespace {

using test::one_state;
using test::result;

// Each configuration scales the whole row by 1 + common * noise, and each number by 1 + own * noise.
Samples noisy(const std::vector<double>& row, double common, double own, unsigned seed, int length = 60) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  Samples samples;
  for (int i = 0; i < length; ++i) {
    std::vector<double> values = row;
    const double scale = 1 + common * normal(engine);
    for (double& value : values) value *= scale + own * normal(engine);
    samples.add(i, values);
  }
  return samples;
}

Report report_on(const SeriesSettings& settings, const Samples& samples, const ReportOptions& options = {}) {
  ChainData chain = test::healthy_folder(60);
  chain.details.series = {{settings, samples}};
  return make_report({chain}, options);
}

// The sum over four states with these masses and overlaps, on T = 32.
std::vector<double> matrices_of(const std::array<std::pair<double, std::array<double, 4>>, 4>& states) {
  std::vector<double> matrices(std::size_t{17} * 16);
  for (const auto& [mass, overlaps] : states) {
    const std::vector<double> fall = one_state(mass, 1, 32);
    for (std::size_t i = 0; i < matrices.size(); ++i)
      matrices[i] += overlaps[i / 4 % 4] * overlaps[i % 4] * fall[i / 16];
  }
  return matrices;
}

TEST(MassFit, HasErrorsAndAChiSquaredThatHoldUnderCorrelations) {
  constexpr unsigned fits = 60;
  double squared_pulls = 0;
  double chi_squared = 0;
  double expected = 0;
  for (unsigned seed = 0; seed < fits; ++seed) {
    const Samples samples = noisy(one_state(0.4, 2), 0.1, 0.02, seed);
    const MassFit fit = fit_mass(average_columns({&samples, 1}), {2, 8}).value();
    squared_pulls += std::pow((fit.mass.value - 0.4) / estimate(fit.mass).error, 2);
    chi_squared += fit.quality.chi_squared;
    expected += fit.quality.expected;
    EXPECT_GT(fit.quality.chance, 1e-4);
  }
  EXPECT_NEAR(squared_pulls / fits, 1, 0.5);
  EXPECT_NEAR(chi_squared / expected, 1, 0.3);
  EXPECT_LT(expected / fits, 0.5) << "far below the 5 degrees of freedom";
}

TEST(MassFit, NoticesASecondStateAndACorrelatorThatRises) {
  std::vector<double> pp = one_state(0.4, 2);
  for (std::size_t d = 0; d < pp.size(); ++d) pp[d] += one_state(1.5, 3)[d];
  const SeriesSettings pair{
      SeriesKind::meson, "mesons/pi", {test::twisted_quark(0.14), test::twisted_quark(0.14)}};
  const Samples samples = noisy(pp, 0.1, 0.02, 1);
  EXPECT_TRUE(test::finds(report_on(pair, samples, {.plateau = Plateau{1, 7}}), Status::warning, "Fit",
                          "mesons/pi/mass"));
  EXPECT_TRUE(test::finds(report_on(pair, samples, {.plateau = Plateau{5, 7}}), Status::ok, "Fit"));
  std::ranges::reverse(pp);
  EXPECT_TRUE(
      test::finds(report_on(pair, noisy(pp, 0.1, 0.02, 1)), Status::note, "Fit", "No mesons/pi/mass"));
}

TEST(Mesons, GiveTheDecayConstantOfLocalOperators) {
  SeriesSettings pair{
      SeriesKind::meson, "mesons/ds", {test::twisted_quark(0.14, 0.02), test::twisted_quark(0.13, 0.2)}};
  const double expected = 2 * 0.22 * std::sqrt(0.14 * 0.13 * 4 / 0.9) / std::sinh(0.9);
  const Report local = report_on(pair, noisy(one_state(0.9, 4), 0, 0, 1));
  EXPECT_NEAR(result(local, "mesons/ds/mass").value, 0.9, 1e-12);
  EXPECT_NEAR(result(local, "mesons/ds/decay_constant").value, expected, 1e-12);

  // The local operator has the overlap 2, and the smeared one 0.3.
  pair.smearing = "smeared";
  std::vector<double> both = one_state(0.9, 0.3 * 0.3);
  std::ranges::copy(one_state(0.9, 0.3 * 2), std::back_inserter(both));
  EXPECT_NEAR(result(report_on(pair, noisy(both, 0, 0, 1)), "mesons/ds/decay_constant").value, expected,
              1e-12);
}

TEST(Mesons, TheMatrixGivesKAndDInEitherOrderOfTheLevels) {
  const SeriesSettings unitary{SeriesKind::meson_matrix, "mesons/unitary", {test::twisted_quark(0.14)}};
  for (const double scalar : {0.6, 1.0}) {
    const std::vector<double> matrices = matrices_of({{{0.3, {1, 0.2, -0.1, 0.8}},
                                                       {scalar, {0.1, 1, -0.9, 0.2}},
                                                       {0.85, {0.9, 0.1, 0.2, -1}},
                                                       {1.3, {0.2, 0.8, 1, 0.1}}}});
    const Report exact = report_on(unitary, noisy(matrices, 0, 0, 1, 1));
    EXPECT_NEAR(result(exact, "mesons/unitary/K_mass").value, 0.3, 1e-8);
    EXPECT_NEAR(result(exact, "mesons/unitary/D_mass").value, 0.85, 1e-8);

    Samples samples = noisy(matrices, 0.05, 0.01, 2);
    for (std::vector<double>& row : samples.values) {
      for (std::size_t i = 0; i < row.size(); ++i)
        row[i] = row[std::min(i, i - i % 16 + 4 * (i % 4) + i % 16 / 4)];
    }
    const Report report = report_on(unitary, samples);
    for (const auto& [key, mass] :
         {std::pair{"mesons/unitary/K_mass", 0.3}, {"mesons/unitary/D_mass", 0.85}}) {
      EXPECT_NEAR(result(report, key).value, mass, 3.5 * result(report, key).error) << key;
      EXPECT_LT(result(report, key).error, 0.02) << key;
    }
  }
}

}  // namespace
}  // namespace trefoil::analysis
