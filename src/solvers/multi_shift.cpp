#include "solvers/multi_shift.h"

#include <algorithm>
#include <cmath>

#include "lattice/linear_algebra.h"
#include "solvers/cg.h"
#include "solvers/lanczos.h"

namespace trefoil {
namespace {

struct ShiftedSystem {
  ShiftedRecurrence recurrence;
  Spinor* x;
  Spinor direction;
  double tolerance;  // relative
  double previous_residual = 1;

  // Rounding leaves a true residual of about 1e-7 |x| in single precision. The refinement removes two orders
  // of that fast, so the slow modes are worth converging that far below it, but not much further.
  double goal(Precision precision) const {
    constexpr double worthwhile_residual = 1e-9;  // over |x|
    constexpr double near_enough = 30;            // a tolerance within this factor is reached all the same
    constexpr double margin = 0.95;               // so that the true residual meets the tolerance too
    const double worthwhile =
        precision == Precision::full ? 0 : worthwhile_residual * recurrence.solution_norm();
    return worthwhile > near_enough * tolerance ? worthwhile : margin * tolerance;
  }

  // A step's rounding error counts in proportion to the residual, so from here on 16 bits add little to what
  // single precision has left.
  static constexpr double late_residual = 1e-3;
  bool is_late() const { return recurrence.residual_norm() < late_residual; }
};

void run_shifted_systems(Lanczos& lanczos, std::span<const Pole> poles, double source_norm,
                         const SolveGoal& goal, std::vector<Spinor>& x, SolverWork& work) {
  std::vector<ShiftedSystem> live;
  for (std::size_t j = 0; j < poles.size(); ++j) {
    live.push_back(
        {ShiftedRecurrence(poles[j].shift), &x[j], lanczos.first_vector(), poles[j].bound / source_norm});
  }
  for (int wanted = Lanczos::longest_ring / 2; !live.empty() && lanczos.steps() < goal.max_iterations;) {
    const int steps = lanczos.advance(wanted);
    std::vector<Follower> followers;
    for (ShiftedSystem& system : live) {
      system.previous_residual = system.recurrence.residual_norm();
      Follower& follower = followers.emplace_back(Follower{system.x, &system.direction, {}, {}});
      for (int j = 0; j < steps; ++j) {
        const auto [step, carry] = system.recurrence.advance(lanczos.matrix());
        follower.step.push_back(source_norm * step);
        follower.carry.push_back(carry);
      }
    }
    lanczos.update(followers);
    std::erase_if(live, [&](const ShiftedSystem& system) {
      return system.recurrence.residual_norm() <= system.goal(lanczos.precision());
    });
    if (lanczos.precision() != goal.precision && !live.empty() &&
        std::ranges::all_of(live, &ShiftedSystem::is_late))
      lanczos.round_to_half();
    // The steps that the slowest system needs at its present rate.
    wanted = 1;
    for (const ShiftedSystem& system : live) {
      const double residual = system.recurrence.residual_norm();
      const double needed = steps * std::log(residual / system.goal(lanczos.precision())) /
                            std::log(system.previous_residual / residual);
      wanted = std::max(wanted, needed > 0 && needed < Lanczos::longest_ring ? static_cast<int>(needed) + 1
                                                                             : Lanczos::longest_ring);
    }
  }
  work.iterations += lanczos.steps();
}

}  // namespace

MultiShiftSolution MultiShiftSolution::zeros_like(const Spinor& b, std::size_t poles) {
  MultiShiftSolution solution;
  for (std::size_t j = 0; j < poles; ++j) solution.x.emplace_back(b.like()).clear();
  return solution;
}

MultiShiftSolution multi_shift(const SchurOperator& q, std::span<const Pole> poles, const Spinor& b,
                               const SolveGoal& goal, SolverWork& work) {
  MultiShiftSolution solution = MultiShiftSolution::zeros_like(b, poles.size());
  const double source_norm = std::sqrt(norm2(b));
  if (source_norm == 0) return solution;
  {
    Lanczos lanczos(q, b, source_norm, goal.precision);
    run_shifted_systems(lanczos, poles, source_norm, goal, solution.x, work);
    solution.spectrum = lanczos.matrix().extreme_eigenvalues();
  }
  const CgStart start =
      goal.shortcuts && goal.precision != Precision::full ? CgStart::from_rounded : CgStart::from_guess;
  for (std::size_t j = 0; j < poles.size(); ++j) {
    conjugate_gradient(q, poles[j].shift, b, solution.x[j], start, goal.with_bound(poles[j].bound), work);
  }
  return solution;
}

}  // namespace trefoil
