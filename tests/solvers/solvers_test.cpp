#include <gtest/gtest.h>

#include "base/errors.h"
#include "lattice/linear_algebra.h"
#include "reference/dirac.h"
#include "reference/transfer.h"
#include "solvers/cg.h"
#include "solvers/matrix_function.h"
#include "solvers/multi_shift.h"
#include "solvers/quark_solver.h"
#include "solvers/shifted_polynomials.h"
#include "support/data.h"

namespace trefoil {
namespace {

constexpr DiracParameters light_quark{0.139, 1.69, 0.02, 0, 0, 1};
constexpr DiracParameters heavy_quark{0.139, 1.69, 0.0394, 0.0426, 0, 2};

struct Problem {
  explicit Problem(const reference::Links& field = reference::random_links({4, 4, 4, 4}, 0.3, 21),
                   const std::array<bool, 4>& halos = {})
      : links(field), lattice(reference::partition_for_ranks(links.size), halos) {}

  Spinor noise(int flavours, double factor = 1) const {
    Spinor field =
        reference::to_device(lattice, reference::random_quarks(links.size, flavours, 22), Parity::odd);
    assign(field, field, factor);
    return field;
  }

  reference::Links links;
  Lattice lattice;
  GaugeField gauge = reference::to_device(lattice, links);
  QuarkSolver solver{gauge, {0, 0, 0, 1}};
  SolverWork work;
};

SolveGoal goal_of(double tolerance, Precision precision) {
  SolverSettings settings;
  settings.precision = precision;
  settings.method = SolverMethod::cg;
  return {settings, tolerance};
}

double residual_of(const SchurOperator& q, double shift, const Spinor& b, const Spinor& x) {
  Spinor r = q(q.adjoint()(x));
  add(r, shift, x);
  add(r, -1, b);
  return std::sqrt(norm2(r));
}

class Solvers : public testing::TestWithParam<Precision> {};

TEST_P(Solvers, CgMeetsItsTrueResidualAtAnyScale) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(light_quark);
  for (const double scale : {0.0, 1e-30, 1.0, 1e30}) {
    const Spinor b = problem.noise(1, scale);
    Spinor x = b.like();
    SolverWork work;
    conjugate_gradient(q, 0, b, x, CgStart::from_zero, goal_of(1e-13, GetParam()), work);
    EXPECT_LE(residual_of(q, 0, b, x), 1e-13 * std::sqrt(norm2(b))) << scale;
    EXPECT_LT(work.iterations, 260) << "a second try in double would hide a fault";
  }
}

TEST_P(Solvers, EveryPoleMeetsItsTrueResidualAtAnyScale) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  for (const double scale : {0.0, 1e-30, 1e30}) {
    const Spinor b = problem.noise(2, scale);
    const double norm = std::sqrt(norm2(b));
    const std::vector<Pole> poles{{8, 1e-12 * norm}, {0.1, 1e-6 * norm}, {1e-4, 1e-10 * norm}};
    const auto solution = multi_shift(q, poles, b, goal_of(0, GetParam()), problem.work);
    for (std::size_t j = 0; j < poles.size(); ++j) {
      EXPECT_LE(residual_of(q, poles[j].shift, b, solution.x[j]), poles[j].bound) << scale;
    }
  }
}

TEST_P(Solvers, PolynomialsMeetTheirBoundsOnTheirIntervalAndWidenOneThatIsTooShort) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  const Spinor b = problem.noise(2);
  const double norm = std::sqrt(norm2(b));
  const SpectralRange spectrum = extreme_eigenvalues(q, b, 1e-4, problem.work);
  const std::vector<Pole> poles{{1, 1e-5 * norm}, {1e-3, 1e-3 * norm}};
  const SolveGoal goal = goal_of(0, GetParam());
  SolverWork work;
  const auto solution = shifted_polynomials(q, poles, {spectrum.low, 1.05 * spectrum.high}, b, goal, work);
  for (std::size_t j = 0; j < poles.size(); ++j)
    EXPECT_LE(residual_of(q, poles[j].shift, b, solution.x[j]), 1.1 * poles[j].bound)
        << "the bound is for <T_n^2> = 1/2";
  const double rate =
      std::acosh(1 + 2 * (spectrum.low + poles[1].shift) / (1.05 * spectrum.high - spectrum.low));
  EXPECT_NEAR(static_cast<double>(work.iterations), std::acosh(1e3 / std::sqrt(2)) / rate, 2);
  for (const SpectralRange too_short : {SpectralRange{spectrum.low, 0.7 * spectrum.high},
                                        SpectralRange{0.003 * spectrum.low, 0.003 * spectrum.high}}) {
    const auto widened = shifted_polynomials(q, poles, too_short, b, goal, work);
    EXPECT_LE(residual_of(q, poles[1].shift, b, widened.x[1]), 1.1 * poles[1].bound) << too_short.high;
  }
  EXPECT_THROW(shifted_polynomials(q, poles, {1e-6, 1e-5}, b, goal, work), NumericalError);
}

// Chebyshev's last iterate alone would leave as much as the bound.
TEST(Polynomials, LeaveFarLessOfTheModesWellInsideTheirInterval) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  const Spinor b = problem.noise(2);
  const std::vector<Pole> poles{{1e-4, 1e-2 * std::sqrt(norm2(b))}};
  const auto solution =
      shifted_polynomials(q, poles, {1e-3, 4}, b, goal_of(0, Precision::full), problem.work);
  EXPECT_LT(residual_of(q, poles[0].shift, b, solution.x[0]), poles[0].bound / 4);
}

// A short polynomial diverges slowly, but a force from it would still throw the links far off.
TEST(Polynomials, AnIntervalThatIsOnlyJustTooShortLeavesNoLargeResidual) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  const Spinor b = problem.noise(2);
  const double norm = std::sqrt(norm2(b));
  const double highest = extreme_eigenvalues(q, b, 1e-4, problem.work).high;
  const std::vector<Pole> poles{{1e-4, 0.3 * norm}};
  for (const double share : {0.999, 0.997, 0.99, 0.98, 0.96}) {
    const auto solution =
        shifted_polynomials(q, poles, {1e-3, share * highest}, b, goal_of(0, Precision::full), problem.work);
    EXPECT_LE(residual_of(q, poles[0].shift, b, solution.x[0]), 2 * norm) << share;
  }
}

// Rounding is no smooth function of the links, and so shows in ddH. In 16 bits it may be 2 % of the bound.
TEST(Polynomials, RoundingDoesNotGrowWithTheDegree) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  const Spinor b = problem.noise(2);
  const double norm = std::sqrt(norm2(b));
  const std::vector<Pole> poles{{1e-6, 3e-3 * norm}};
  const auto solve = [&](Precision precision) {
    return std::move(shifted_polynomials(q, poles, {1e-4, 4}, b, goal_of(0, precision), problem.work).x[0]);
  };
  const Spinor exact = solve(Precision::full);
  EXPECT_GT(problem.work.iterations, 500);
  for (const auto& [precision, bound] : {std::pair{Precision::single, 5e-6}, {Precision::half, 6e-5}}) {
    Spinor difference = solve(precision);
    add(difference, -1, exact);
    EXPECT_LT(std::sqrt(norm2(q(q.adjoint()(difference)))), bound * norm);
  }
}

TEST_P(Solvers, HalosChangeNoBit) {
  const auto solve = [](const std::array<bool, 4>& halos) {
    Problem problem(reference::random_links({4, 4, 4, 6}, 0.3, 21), halos);
    const std::vector<Pole> poles{{1, 1e-7}, {0.1, 1e-7}};
    const auto solution = multi_shift(problem.solver.schur(heavy_quark), poles, problem.noise(2),
                                      goal_of(0, GetParam()), problem.work);
    return reference::to_host(solution.x[1], Parity::odd);
  };
  EXPECT_TRUE(solve({}) == solve({false, true, false, true}));
}

TEST_P(Solvers, FailureIsAnError) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(light_quark);
  SolveGoal goal = goal_of(1e-12, GetParam());
  goal.max_iterations = 10;
  EXPECT_THROW(problem.solver.solve(q, problem.noise(1), goal, problem.work), NumericalError);
  problem.links(7, 2)(0, 0) = NAN;
  problem.gauge.copy_from(reference::to_device(problem.lattice, problem.links));
  goal.max_iterations = 1000;
  EXPECT_THROW(problem.solver.solve(q, problem.noise(1), goal, problem.work), NumericalError);
  const std::vector<Pole> poles{{1, 1e-7}};
  EXPECT_THROW(multi_shift(q, poles, problem.noise(1), goal_of(0, GetParam()), problem.work), NumericalError);
}

INSTANTIATE_TEST_SUITE_P(Precisions, Solvers,
                         testing::Values(Precision::full, Precision::single, Precision::half),
                         [](const auto& test) { return std::string(name(test.param)); });

TEST(Cg, StopsAtTheRoundingOfDouble) {
  Problem problem;
  problem.solver.solve(problem.solver.schur(light_quark), problem.noise(1), goal_of(1e-19, Precision::full),
                       problem.work);
  EXPECT_LT(problem.work.worst_residual, 1e-14);
}

TEST(Cg, RemovesRoundingNoiseSoonerWithASmoothedResidual) {
  Problem problem(reference::random_links({4, 4, 4, 4}, 2, 21));
  constexpr DiracParameters with_many_low_modes{0.26, 0, 0.0394, 0.0426, 0, 2};
  const SchurOperator q = problem.solver.schur(with_many_low_modes);
  const Spinor b = problem.noise(2);
  Spinor exact = b.like();
  conjugate_gradient(q, 0, b, exact, CgStart::from_zero, goal_of(1e-13, Precision::full), problem.work);
  Spinor rounded = exact.like(Precision::single);
  assign(rounded, exact);
  for (const double tolerance : {1e-8, 1e-9, 1e-12}) {
    const auto iterations = [&](CgStart start) {
      Spinor x = b.like();
      assign(x, rounded);
      SolverWork work;
      conjugate_gradient(q, 0, b, x, start, goal_of(tolerance, Precision::half), work);
      EXPECT_LE(residual_of(q, 0, b, x), tolerance * std::sqrt(norm2(b)));
      return work.iterations;
    };
    EXPECT_LT(iterations(CgStart::from_rounded), iterations(CgStart::from_guess)) << tolerance;
  }
}

TEST(MultiShift, EndsIn16BitsWithoutMoreIterations) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  const Spinor b = problem.noise(2);
  const double bound = 1e-8 * std::sqrt(norm2(b));
  const std::vector<Pole> poles{{1e-2, bound}, {1e-4, bound}};
  SolverWork single;
  SolverWork half;
  const auto exact = multi_shift(q, poles, b, goal_of(0, Precision::single), single).spectrum.value();
  const auto rounded = multi_shift(q, poles, b, goal_of(0, Precision::half), half).spectrum.value();
  EXPECT_LT(static_cast<double>(half.iterations), 1.05 * static_cast<double>(single.iterations));
  EXPECT_NEAR(rounded.low / exact.low, 1, 1e-3);
  EXPECT_NEAR(rounded.high / exact.high, 1, 1e-3);
}

TEST(QuarkSolver, InvertsTheNaiveFullOperator) {
  Problem problem;
  const auto b = reference::random_quarks(problem.links.size, 1, 5);
  const auto source = [&] {
    return FullSpinor(reference::to_device(problem.lattice, b, Parity::even),
                      reference::to_device(problem.lattice, b, Parity::odd));
  };
  reference::Quarks psi;
  reference::Quarks odd_part;
  const auto then = [&](const FullSpinor& solution) {
    psi = reference::to_host(solution.even, Parity::even);
    odd_part = reference::to_host(solution.odd, Parity::odd);
  };
  problem.solver.solve({problem.solver.schur(light_quark), goal_of(1e-12, Precision::full), &problem.work,
                        FullInverse{source, then}});
  for (std::size_t i = 0; i < psi.size(); ++i) psi[i] += odd_part[i];
  const reference::Dirac naive(problem.links, light_quark.kappa, light_quark.csw);
  EXPECT_LT(reference::deviation(naive.full(light_quark.twist, psi), b), 2e-12);
}

TEST(MatrixFunction, MatchesAShiftedSolve) {
  Problem problem;
  const SchurOperator q = problem.solver.schur(heavy_quark);
  const Spinor v = problem.noise(2);
  const SolveGoal goal = goal_of(1e-11, Precision::half);
  Spinor x = v.like();
  conjugate_gradient(q, 0.05, v, x, CgStart::from_zero, goal_of(1e-13, Precision::full), problem.work);
  for (const double size : {1e-3, 1e-7}) {  // in double, and in single precision
    const SmallFunction function{[size](double y) { return 0.05 * size / (y + 0.05); }, size};
    Spinor difference = apply_function(q, function, v, goal, problem.work).value;
    add(difference, -0.05 * size, x);
    EXPECT_LT(std::sqrt(norm2(difference) / norm2(v)), goal.tolerance);
    EXPECT_NEAR(quadratic_form(q, function, v, 1e-9, goal, problem.work).value,
                0.05 * size * dot(v, x).real(), 1e-9);

    const Leeway leeway{1e-9, 1e-3 * size * std::sqrt(norm2(v))};
    SolverWork full;
    SolverWork shortened;
    apply_function(q, function, v, goal, full);
    difference = apply_function(q, function, v, goal, shortened, leeway).value;
    add(difference, -0.05 * size, x);
    EXPECT_LT(std::abs(dot(v, difference).real()), leeway.along);
    EXPECT_LT(std::sqrt(norm2(difference)), 1.5 * leeway.across);
    EXPECT_LT(shortened.iterations, full.iterations);
  }
}

TEST(ExtremeEigenvalues, MatchTmlqcd) {
  Problem problem(reference::component_links());
  for (const auto& [precision, error] : {std::pair{Precision::full, 1e-7}, {Precision::single, 1e-5}}) {
    const auto range = extreme_eigenvalues(problem.solver.schur({0.1394265, 1.69, 0.0394, 0.0426, 0, 2}),
                                           problem.noise(2), 1e-7, problem.work, precision);
    EXPECT_NEAR(range.low / test::component_value("operators.Qh_Qhdagger.eigenvalue_min"), 1, error);
    EXPECT_NEAR(range.high / test::component_value("operators.Qh_Qhdagger.eigenvalue_max"), 1, error);
  }
}

// As on a large lattice, the upper end converges long before the lower. The second clover term is nearly
// singular, which lifts one mode far above the others and magnifies its rounding.
TEST(ExtremeEigenvalues, SettleInSinglePrecisionHoweverEarlyTheUpperOneConverges) {
  for (const auto& [roughness, seed, kappa, csw] : {std::tuple{1.0, 21, 0.16, 2.5}, {0.3, 22, 0.14, 3.5}}) {
    Problem problem(reference::random_links({4, 4, 4, 4}, roughness, seed));
    const SchurOperator q = problem.solver.schur({kappa, csw, 0.0394, 0.0426, 0, 2});
    const auto exact = extreme_eigenvalues(q, problem.noise(2), 1e-7, problem.work, Precision::full);
    SolverWork work;
    const auto range = extreme_eigenvalues(q, problem.noise(2), 1e-7, work, Precision::single);
    EXPECT_NEAR(range.low / exact.low, 1, 1e-5);
    EXPECT_NEAR(range.high / exact.high, 1, 1e-9);
    EXPECT_LT(work.iterations, 3 * problem.work.iterations);
  }
}

}  // namespace
}  // namespace trefoil
