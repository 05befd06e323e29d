#include "solvers/multigrid/multigrid.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/errors.h"
#include "base/log.h"
#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "solvers/multigrid/outer_solve.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

Layout logged_layout(const Partition& partition, const MultigridSettings& settings) {
  Layout layout = choose_layout(partition, settings);
  log::info("multigrid: {}", layout.description());
  if (layout != choose_layout({partition.global}, settings)) {
    log::warning(
        "multigrid: this process grid does not fit the lattice's own blocks, so the chain's bits will differ "
        "from those on a grid that does");
  }
  return layout;
}

}  // namespace

bool go_together(const DiracParameters& a, const DiracParameters& b) {
  const double ratio = coarse_twist(a) == coarse_twist(b) ? 1 : coarse_twist(a) / coarse_twist(b);
  return a.kappa == b.kappa && a.csw == b.csw && ratio <= tuning.widest_twist_ratio &&
         ratio * tuning.widest_twist_ratio >= 1;
}

Multigrid::Multigrid(const Lattice& lattice, const MultigridSettings& settings)
    : Multigrid(lattice, logged_layout(lattice.partition(), settings), settings) {}

Multigrid::Multigrid(const Lattice& lattice, const Layout& layout, const MultigridSettings& settings)
    : hierarchy_(lattice, layout, settings.coarse_mu_factor),
      null_vectors_(hierarchy_, layout.most_vectors()) {}

std::size_t Multigrid::kept_bytes(const Partition& partition, const Layout& layout) {
  const LevelShape& first = layout.levels.front();
  return Hierarchy::bytes(partition, layout) +
         CoarseVector::bytes(volume(coarsened(partition, first.block).local()), first.vectors,
                             layout.most_vectors());
}

std::size_t Multigrid::solve_bytes(const Partition& partition, const Layout& layout, int width) {
  return std::max(outer_solve_bytes(partition, layout, width), NullVectors::work_space(partition, layout));
}

void Multigrid::begin() {
  attempts_ = 0;
  left_to_cg_.clear();
}

void Multigrid::note_build(const SchurOperator& massless) {
  built_version_ = massless.fields().gauge().version();
  built_for_ = massless.parameters();
  untouched_ = false;
}

void Multigrid::set_up(const SchurOperator& massless) {
  const int attempt = attempts_++;
  experience_ = {tuning.usual_rate, tuning.first_coarse_steps};
  if (attempt == 0 && untouched_ && built_version_ == massless.fields().gauge().version() &&
      built_for_ == massless.parameters())
    return;
  const profile::Scope scope("multigrid set-up");
  ++upkeep_.setups;
  null_vectors_.start(massless, attempt, tuning.first_relaxations);
  const bool is_large = static_cast<double>(massless.fields().lattice().global_volume()) >=
                        tuning.sites_for_a_further_improvement;
  for (int i = 0; i < tuning.first_improvements + (is_large ? 1 : 0); ++i) null_vectors_.improve(massless);
  note_build(massless);
  untouched_ = attempt == 0;
}

void Multigrid::refresh(const SchurOperator& massless) {
  const profile::Scope scope("multigrid refresh");
  log::debug("multigrid: refreshing the vectors, for {:.1f} iterations a digit", experience_.fresh_rate);
  ++upkeep_.refreshes;
  null_vectors_.improve(massless);
  note_build(massless);
  experience_.just_refreshed = true;
  experience_.excess_iterations = 0;
}

// A force gradient displaces the links so little that a new coarsening would save no iteration.
void Multigrid::follow_links(const SchurOperator& massless, bool displaced) {
  if (attempts_ == 0) return set_up(massless);
  const bool moved = !displaced && built_version_ != massless.fields().gauge().version();
  if (moved || built_for_ != massless.parameters()) {
    ++upkeep_.coarsenings;
    null_vectors_.relax(massless, moved ? tuning.following_relaxations : 0);
    note_build(massless);
  }
  if (null_vectors_.spoilt()) {
    log::warning("multigrid: the vectors are spoilt; setting it up afresh");
    return set_up(massless);
  }
  if (experience_.excess_iterations >= tuning.refresh_cost) refresh(massless);
}

// Where refreshes bring less than was hoped for, they soon become rare.
void Multigrid::note_rate(double rate) {
  double& fresh = experience_.fresh_rate;
  if (std::exchange(experience_.just_refreshed, false)) fresh = (fresh + std::min(rate, 2 * fresh)) / 2;
}

// A refresh is due when it costs fewer iterations than it saves in the rest of a solve, or than stale vectors
// have already cost in earlier ones. It leaves those tasks in `open` that have stalled.
void Multigrid::solve_and_refresh(std::vector<Task*>& open) {
  std::map<const Task*, int> spent;
  for (int refreshes = 0;; ++refreshes) {
    const bool may_refresh = refreshes < tuning.refreshes_in_a_solve;
    const auto patient = [&](double rate, double digits) {
      return rate < tuning.stalled_rate &&
             !(may_refresh && (rate - experience_.fresh_rate) * digits > tuning.refresh_cost);
    };
    std::vector<double> source_norms;
    std::vector<OuterSolve> solves;
    for (const Task* task : open) {
      const double source_norm = source_norms.emplace_back(std::sqrt(norm2(*task->b)));
      solves.push_back({task->q, task->b, task->x, task->goal.bound(source_norm),
                        task->goal.max_iterations - spent[task]});
    }
    outer_solve(solves, hierarchy_, experience_.coarse_steps, patient);

    double worst_rate = 0;
    double worst_residual = 0;
    bool exhausted = false;
    for (std::size_t i = 0; i < open.size(); ++i) {
      Task& task = *open[i];
      const OuterSolve& solve = solves[i];
      const double residual = solve.norm / source_norms[i];
      spent[&task] += solve.iterations;
      task.work->iterations += solve.iterations;
      task.solved = solve.converged;
      log::debug(
          "multigrid: twist {:.3g}, rho {:.3g}: |r|/|b| from {:.1e} to {:.1e} in {} iterations, of {} coarse "
          "steps at the end",
          task.q.parameters().twist, task.q.parameters().rho, solve.first_norm / source_norms[i], residual,
          solve.iterations, experience_.coarse_steps);
      if (solve.converged) {
        task.work->add_solve(residual);
        const double digits = std::log10(solve.first_norm / solve.norm);
        if (!(digits >= 1)) continue;
        worst_rate = std::max(worst_rate, solve.iterations / digits);
        experience_.excess_iterations += std::max(0.0, solve.iterations - experience_.fresh_rate * digits);
      } else {
        if (!(residual < 1)) task.x->clear();
        worst_rate = std::max(worst_rate, solve.rate);
        worst_residual = std::max(residual, worst_residual);
        exhausted = exhausted || spent[&task] >= task.goal.max_iterations;
      }
    }
    if (worst_rate > 0 && worst_rate < tuning.stalled_rate) note_rate(worst_rate);
    std::erase_if(open, [](const Task* task) { return task->solved; });
    if (open.empty()) return;
    if (!may_refresh || null_vectors_.spoilt() || exhausted) {
      ++upkeep_.stalls;
      return log::warning("multigrid: stalled at |r|/|b| = {:.2e} after {} iterations and {} refreshes",
                          worst_residual, spent[open.front()], refreshes);
    }
    refresh(without_masses(open.front()->q));
  }
}

void Multigrid::solve(std::span<Task> batch) {
  std::vector<Task*> open;
  for (Task& task : batch) {
    const double source_norm2 = norm2(*task.b);
    if (!std::isfinite(source_norm2)) throw NumericalError("the source of a solve is not a number");
    task.solved = source_norm2 == 0;
    if (task.solved) task.x->clear();
    if (!task.solved && std::ranges::count(left_to_cg_, task.q.parameters()) == 0) open.push_back(&task);
  }
  if (open.empty()) return;
  const SchurOperator massless = without_masses(open.front()->q);
  follow_links(massless, open.front()->goal.displaced);
  solve_and_refresh(open);
  if (open.empty()) return;
  log::warning("multigrid: setting it up afresh");
  set_up(massless);
  solve_and_refresh(open);
  if (open.empty()) return;
  log::warning("multigrid: CG takes over these masses until the next trajectory");
  ++upkeep_.fallbacks;
  for (const Task* task : open)
    left_to_cg_.insert(left_to_cg_.end(), {task->q.parameters(), task->q.adjoint().parameters()});
}

}  // namespace trefoil::multigrid
