#include "solvers/multigrid/outer_solve.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lattice/linear_algebra.h"
#include "solvers/multigrid/cycle.h"
#include "solvers/multigrid/gcr_kernels.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

// The iterated residual aims at this share of the bound, so that the true one meets it at the first try.
constexpr double outer_margin = 0.95;

// Rounding x to double leaves a residual of this size, whatever the tolerance.
double rounding_floor(const Spinor& x) {
  return 8 * std::numeric_limits<double>::epsilon() * std::sqrt(norm2(x));
}

struct Progress {
  GcrProgress fine;
  GcrProgress coarse;
};

// A member that is still under way.
class Runner {
 public:
  Runner(OuterSolve& solve, int member)
      : solve_(&solve),
        member_(member),
        residual_(solve.b->like(Precision::single)),
        input_(residual_.like()) {
    solve.first_norm = restart();
    solve.converged = solve.norm <= solve.bound;
    for (int k = 0; k < tuning.restart && is_running(); ++k) {
      directions_.push_back(residual_.like(Precision::half));
      images_.push_back(residual_.like());
    }
  }

  const OuterSolve& solve() const { return *solve_; }
  bool is_running() const {
    return !solve_->converged && std::isfinite(solve_->norm) && solve_->iterations < solve_->max_iterations;
  }

  Cycle::Fields cycle_fields() {
    return {steps_ == 0 ? &residual_ : &input_, &images_[steps_], &directions_[steps_]};
  }

  Gcr::Step next_step() {
    Spinor direction = residual_.like();
    Spinor even = residual_.like(Parity::even);
    assign(direction, directions_[steps_]);
    solve_->q.apply(images_[steps_], direction, even, {.weights = schur_complement});
    Gcr::Step step{
        member_, steps_, rows_of(residual_).data, rows_of(input_).data, rows_of(images_[steps_]).data, {}};
    for (int k = 0; k <= steps_; ++k) step.images[k] = rows_of(images_[k]).data;
    ++steps_;
    ++solve_->iterations;
    return step;
  }

  bool needs_restart(const GcrProgress& progress) const {
    const double drop = std::sqrt(progress[member_][steps_]);
    return !(drop > std::max(outer_margin * solve_->bound / solve_->norm, tuning.restart_drop)) ||
           steps_ == tuning.restart || solve_->iterations >= solve_->max_iterations;
  }

  // Adds the directions to the solution, unless they have broken down.
  void finish_steps(Gcr& gcr, const GcrProgress& progress) {
    if (steps_ == 0) return;
    const int steps = std::exchange(steps_, 0);
    const double before = solve_->norm;
    if (std::isfinite(progress[member_][steps])) {
      gcr.find_factors(member_, 1, steps);
      AddFineDirections kernel{solve_->x->write(), {}, steps, gcr.factors(member_), before};
      for (int k = 0; k < steps; ++k) kernel.directions[k] = directions_[k].view<Precision::half>();
      launch(kernel, residual_.items());
    }
    const double norm = restart();
    solve_->rate = norm < before ? steps / std::log10(before / norm) : INFINITY;
    solve_->converged = norm <= solve_->bound || (norm > before / 2 && norm <= rounding_floor(*solve_->x));
  }

 private:
  // The residual becomes gamma_5 (b - Q x), which is that of S, over its norm.
  double restart() {
    Spinor residual = solve_->b->like();
    Spinor even = residual.like(Parity::even);
    const Sums sums(2);
    solve_->q.apply(residual, *solve_->x, even,
                    {.y = solve_->b, .weights = {.result = -1, .y = 1}, .sums = sums.slot(0)});
    multiply_by_gamma5(residual);
    solve_->norm = std::sqrt(sums.collect()[0]);
    if (solve_->norm > 0) assign(residual_, residual, 1 / solve_->norm);
    return solve_->norm;
  }

  OuterSolve* solve_;
  int member_;
  int steps_ = 0;  // since the last restart
  Spinor residual_;
  Spinor input_;
  std::vector<Spinor> directions_;
  std::vector<Spinor> images_;
};

}  // namespace

void outer_solve(std::span<OuterSolve> batch, Hierarchy& hierarchy, int& coarse_steps,
                 const Patience& patient) {
  std::vector<double> twists;
  for (const OuterSolve& solve : batch) twists.push_back(coarse_twist(solve.q.parameters()));
  hierarchy.set_twists(twists);
  std::vector<Runner> runners;
  for (OuterSolve& solve : batch) runners.emplace_back(solve, static_cast<int>(runners.size()));

  Buffer progress(sizeof(Progress));
  progress.clear();
  Gcr gcr(&progress.data<Progress>()->fine);
  std::optional<Cycle> cycle;
  for (bool goes_on = true; goes_on;) {
    if (std::erase_if(runners, [](const Runner& runner) { return !runner.is_running(); }) > 0) cycle.reset();
    if (runners.empty()) return;
    std::vector<SchurOperator> operators;
    std::vector<Cycle::Fields> fields;
    for (Runner& runner : runners) {
      operators.push_back(runner.solve().q);
      fields.push_back(runner.cycle_fields());
    }
    if (!cycle) cycle.emplace(hierarchy, operators, &progress.data<Progress>()->coarse);
    (*cycle)(fields, coarse_steps);
    std::vector<Gcr::Step> steps;
    steps.reserve(runners.size());
    for (Runner& runner : runners) steps.push_back(runner.next_step());
    gcr.step({rows_of(*fields.front().residual), fine_chunks}, steps);

    const Progress seen = downloaded(progress.data<Progress>(), 1).front();
    coarse_steps = next_coarse_steps(seen.coarse, static_cast<int>(runners.size()), coarse_steps);
    for (Runner& runner : runners) {
      if (!runner.needs_restart(seen.fine)) continue;
      runner.finish_steps(gcr, seen.fine);
      const OuterSolve& solve = runner.solve();
      goes_on = goes_on && (solve.converged || patient(solve.rate, std::log10(solve.norm / solve.bound)));
    }
    for (std::size_t i = 0; !goes_on && i < runners.size(); ++i) runners[i].finish_steps(gcr, seen.fine);
  }
}

std::size_t outer_solve_bytes(const Partition& partition, const Layout& layout, int width) {
  const auto spinor = [&](Precision precision) {
    return Spinor::bytes(volume(partition.local()) / 2, precision);
  };
  const std::size_t member =
      (tuning.restart + 2) * spinor(Precision::single) + tuning.restart * spinor(Precision::half);
  // The true residual takes the place of the smoother's spinors.
  return width * member + Cycle::bytes(partition, layout, width) + Gcr::bytes() +
         2 * spinor(Precision::full) - Cycle::smoother_bytes(partition, width);
}

}  // namespace trefoil::multigrid
