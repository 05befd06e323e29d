#include <gtest/gtest.h>

#include "base/errors.h"
#include "gauge/update.h"
#include "hmc/determinant.h"
#include "multigrid/problem.h"
#include "random/stream.h"
#include "solvers/multigrid/multigrid.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

const SolveGoal tight = goal_for(SolverMethod::multigrid, 1e-12);
const Case three_levels{{4, 4, 4, 8}, {{{2, 2, 2, 2}, {1, 1, 1, 2}}, {8, 8}, {}}, {}};
const Case iterated_coarsest{{4, 4, 4, 8}, {{{2, 2, 2, 1}}, {8}, {}}, {}};

NormalSolution solve_normal(QuarkSolver& solver, const SchurOperator& q, const Spinor& b,
                            const SolveGoal& goal, SolverWork& work) {
  std::optional<NormalSolution> result;
  solver.solve({q, goal, &work,
                NormalInverse{[&] { return b.clone(); }, [&](NormalSolution s) { result = std::move(s); }}});
  return std::move(result.value());
}

class MultigridSolve : public testing::TestWithParam<Case> {};

TEST_P(MultigridSolve, OneSetUpServesBothSignsAndEveryRatio) {
  TestProblem problem(GetParam());
  const Spinor b = problem.noise();
  for (const double rho : {0.0, 0.05}) {
    DiracParameters parameters = light;
    parameters.rho = rho;
    const SchurOperator q = problem.solver.schur(parameters);
    SolverWork work;
    const auto [x, y] = solve_normal(problem.solver, q, b, tight, work);
    EXPECT_LE(relative_residual(q, b, y), tight.tolerance);
    EXPECT_LE(relative_residual(q.adjoint(), y, x), tight.tolerance);
    EXPECT_LE(work.iterations, 2 * 12 * 8) << "more than eight for each digit";
  }
  EXPECT_EQ(problem.solver.multigrid().upkeep().setups, 1);
  EXPECT_EQ(problem.solver.multigrid().upkeep().stalls, 0);
}

INSTANTIATE_TEST_SUITE_P(Shapes, MultigridSolve, testing::Values(Case{}, three_levels, iterated_coarsest));

TEST(Multigrid, MeetsItsTrueResidualAtAnyScale) {
  TestProblem problem;
  const SchurOperator q = problem.solver.schur(light);
  SolverWork work;
  for (const double scale : {1e-60, 1e60}) {
    Spinor b = problem.noise();
    assign(b, b, scale);
    EXPECT_LE(relative_residual(q, b, problem.solver.solve(q, b, tight, work)), tight.tolerance);
  }
  Spinor zero = problem.noise();
  zero.clear();
  EXPECT_EQ(norm2(solve_normal(problem.solver, q, zero, tight, work).x), 0);
  EXPECT_EQ(problem.solver.multigrid().upkeep().stalls, 0);
}

TEST(Multigrid, SolvesOnAColdField) {
  TestProblem problem;
  cold_start(problem.gauge);
  const SchurOperator q = problem.solver.schur({0.124, 1, 0.002});
  const Spinor b = problem.noise();
  SolverWork work;
  EXPECT_LE(relative_residual(q, b, problem.solver.solve(q, b, tight, work)), tight.tolerance);
  EXPECT_EQ(problem.solver.multigrid().upkeep().stalls, 0);
}

reference::Quarks solution_in(TestProblem& problem) {
  SolverWork work;
  problem.solver.begin();
  const SolveGoal loose = goal_for(SolverMethod::multigrid, 1e-5);
  return reference::to_host(problem.solver.solve(problem.solver.schur(light), problem.noise(), loose, work),
                            Parity::odd);
}

TEST(Multigrid, BitsFollowFromTheFieldAloneAndASetUpIsNotRepeated) {
  TestProblem fresh(three_levels);
  const auto expected = solution_in(fresh);
  EXPECT_EQ(solution_in(fresh), expected);
  EXPECT_EQ(fresh.solver.multigrid().upkeep().setups, 1);

  TestProblem used(three_levels);
  SolverWork work;
  for (const double kappa : {light.kappa, 0.14})
    used.solver.solve(used.solver.schur({kappa, light.csw, 0.1}), used.noise(),
                      goal_for(SolverMethod::multigrid, 0.1), work);
  EXPECT_EQ(solution_in(used), expected);
  EXPECT_EQ(used.solver.multigrid().upkeep().setups, 2);
}

TEST(Multigrid, SolvesABatchOfAnyKindsMassesAndSigns) {
  TestProblem problem(three_levels);
  const SolveGoal goal = goal_for(SolverMethod::multigrid, 1e-8);
  constexpr std::array twists{0.002, -0.002, 0.01, 0.004, 0.3, 0.002, 0.02};
  std::vector<SolverWork> work(twists.size());
  std::vector<System> batch;
  int solved = 0;
  for (std::size_t i = 0; i < twists.size(); ++i) {
    const SchurOperator q = problem.solver.schur({light.kappa, light.csw, twists[i]});
    const auto source = [&, i] { return problem.noise(i); };
    const auto check = [&, q, source](const Spinor& y) {
      EXPECT_LE(relative_residual(q, source(), y), goal.tolerance);
      ++solved;
    };
    const auto check_both = [&, q, check](const NormalSolution& solution) {
      check(solution.y);
      EXPECT_LE(relative_residual(q.adjoint(), solution.y, solution.x), goal.tolerance);
    };
    batch.push_back({q, goal, &work[i], Inverse{source, check}});
    if (i % 3 == 0) batch.back().task = NormalInverse{source, check_both};
  }
  problem.solver.solve(batch);
  EXPECT_EQ(solved, twists.size());
  for (const SolverWork& one : work) EXPECT_EQ(one.solves, 1);
  EXPECT_EQ(problem.solver.multigrid().upkeep().stalls, 0);
}

TEST(Multigrid, HalosChangeNoBit) {
  TestProblem plain(three_levels);
  TestProblem split({three_levels.size, three_levels.settings, {true, true, true, true}});
  EXPECT_EQ(solution_in(split), solution_in(plain));
}

TEST(Multigrid, RefreshesOnlyOnceSlowSolvesHaveCostAsMuch) {
  const auto refreshes_in_three_solves = [](const Case& shape) {
    TestProblem problem(shape);
    SolverWork work;
    for (int solve = 0; solve < 3; ++solve)
      problem.solver.solve(problem.solver.schur(light), problem.noise(), tight, work);
    const int refreshes = problem.solver.multigrid().upkeep().refreshes;
    const double usual_iterations = 3 * tuning.usual_rate * -std::log10(tight.tolerance);
    EXPECT_LE(refreshes * tuning.refresh_cost,
              std::max(static_cast<double>(work.iterations) - usual_iterations, 0.0));
    return refreshes;
  };
  EXPECT_EQ(refreshes_in_three_solves({}), 0) << "two to three iterations a digit";
  EXPECT_GE(refreshes_in_three_solves(three_levels), 1) << "five to six";
}

TEST(Multigrid, FallsBackToCgWhereItCannotConverge) {
  TestProblem problem;
  const SchurOperator q = problem.solver.schur({0.25, 1, 0.1});  // far beyond the critical mass
  const Spinor b = problem.noise();
  SolverWork work;
  for (int solve = 0; solve < 2; ++solve)
    EXPECT_LE(relative_residual(q, b, problem.solver.solve(q, b, tight, work)), tight.tolerance);
  EXPECT_EQ(problem.solver.multigrid().upkeep().stalls, 2);
  EXPECT_EQ(problem.solver.multigrid().upkeep().fallbacks, 1);
}

TEST(Multigrid, RespectsTheLimitOnIterations) {
  TestProblem problem;
  SolveGoal goal = tight;
  goal.max_iterations = 1;
  SolverWork work;
  EXPECT_THROW(problem.solver.solve(problem.solver.schur(light), problem.noise(), goal, work),
               NumericalError);
}

// Leapfrog steps with one determinant.
class ShortTrajectory {
 public:
  ShortTrajectory(SolverMethod method, double force_tolerance) {
    MonomialSpec spec;
    spec.quark = {"light", light.kappa, light.csw, light.twist / (2 * light.kappa),
                  false,   0,           0,         std::nullopt};
    spec.solver.method = method;
    spec.solver.force_tolerance = force_tolerance;
    spec.solver.action_tolerance = 1e-13;
    monomial_ = std::make_unique<Determinant>(spec, problem_.solver);
    RandomStream({}, 0).gaussian(momenta_);
    first_energy_ = kinetic_energy(momenta_) + monomial_->heat_bath(problem_.noise(), work_);
  }

  void step(double size) {
    drift(problem_.gauge, momenta_, size / 2);
    Kick force{momenta_};
    monomial_->add_force(force, -size, work_);
    force.finish(problem_.solver, problem_.gauge);
    drift(problem_.gauge, momenta_, size / 2);
  }

  double dh() { return kinetic_energy(momenta_) + monomial_->action(work_) - first_energy_; }
  Multigrid& multigrid() { return problem_.solver.multigrid(); }

 private:
  TestProblem problem_;
  MomentumField momenta_{problem_.lattice};
  std::unique_ptr<Monomial> monomial_;
  SolverWork work_;
  double first_energy_;
};

TEST(Multigrid, SpoiltVectorsLeadToARecoveryAndTheSameDh) {
  ShortTrajectory sound(SolverMethod::cg, 1e-12);
  ShortTrajectory spoilt(SolverMethod::multigrid, 1e-12);
  for (int step = 0; step < 2; ++step) {
    if (step == 1) spoilt.multigrid().null_vectors().restricted().front().clear();
    sound.step(0.02);
    spoilt.step(0.02);
  }
  EXPECT_NEAR(spoilt.dh(), sound.dh(), 1e-9);
  EXPECT_EQ(spoilt.multigrid().upkeep().setups, 2);
  EXPECT_EQ(spoilt.multigrid().upkeep().fallbacks, 0);
}

// The way back has other vectors, so only the accuracy of the solves brings it home. The action is near 3000.
TEST(Multigrid, IsReversibleToItsTolerance) {
  for (const double tolerance : {1e-7, 1e-11}) {
    ShortTrajectory trajectory(SolverMethod::multigrid, tolerance);
    for (const double size : {0.02, -0.02}) trajectory.step(size);
    EXPECT_LT(std::abs(trajectory.dh()), 300 * tolerance);
  }
}

}  // namespace
}  // namespace trefoil::multigrid
