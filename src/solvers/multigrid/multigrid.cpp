#include "solvers/multigrid/multigrid.h"

#include <algorithm>
#include <cmath>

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

SchurOperator without_masses(const SchurOperator& q) {
  return {q.fields(), {.kappa = q.parameters().kappa, .csw = q.parameters().csw}};
}

}  // namespace

Multigrid::Multigrid(const Lattice& lattice, const MultigridSettings& settings)
    : Multigrid(lattice, logged_layout(lattice.partition(), settings), settings) {}

Multigrid::Multigrid(const Lattice& lattice, const Layout& layout, const MultigridSettings& settings)
    : hierarchy_(lattice, layout, settings.coarse_mu_factor), null_vectors_(lattice, layout.most_vectors()) {}

std::size_t Multigrid::kept_bytes(const Partition& partition, const Layout& layout) {
  return Hierarchy::bytes(partition, layout) +
         layout.most_vectors() * Spinor::bytes(volume(partition.local()) / 2, Precision::single);
}

// The directions with their images, and the vectors of the cycle, of the true residual and of the caller.
std::size_t Multigrid::solve_bytes(const Partition& partition) {
  return (2 * tuning.restart + 14) * Spinor::bytes(volume(partition.local()) / 2, Precision::single);
}

void Multigrid::begin(std::int64_t number) {
  number_ = number;
  attempts_ = 0;
  left_to_cg_.clear();
}

void Multigrid::build(const SchurOperator& massless) {
  hierarchy_.build(massless, null_vectors_.fields());
  built_version_ = massless.fields().gauge().version();
  built_for_ = massless.parameters();
}

void Multigrid::set_up(const SchurOperator& massless) {
  const profile::Scope scope("multigrid set-up");
  ++upkeep_.setups;
  null_vectors_.randomise(number_, attempts_++);
  null_vectors_.relax(massless, tuning.first_relaxations);
  build(massless);
  for (int i = 0; i < tuning.first_improvements; ++i) {
    null_vectors_.improve(massless, hierarchy_);
    build(massless);
  }
  fresh_rate_ = tuning.usual_rate;
  just_refreshed_ = false;
  excess_iterations_ = 0;
}

void Multigrid::refresh(const SchurOperator& massless) {
  const profile::Scope scope("multigrid refresh");
  log::debug("multigrid: refreshing the vectors, for {:.1f} iterations a digit", fresh_rate_);
  ++upkeep_.refreshes;
  null_vectors_.improve(massless, hierarchy_);
  build(massless);
  just_refreshed_ = true;
  excess_iterations_ = 0;
}

// Moving links roughen the vectors, which a short relaxation undoes. Their smooth parts age more slowly.
void Multigrid::follow_links(const SchurOperator& massless) {
  if (attempts_ == 0) return set_up(massless);
  const bool moved = built_version_ != massless.fields().gauge().version();
  if (moved) null_vectors_.relax(massless, tuning.following_relaxations);
  if (null_vectors_.spoilt()) {
    log::warning("multigrid: the vectors are spoilt; setting it up afresh");
    return set_up(massless);
  }
  if (moved || built_for_ != massless.parameters()) build(massless);
  if (excess_iterations_ >= tuning.refresh_cost) refresh(massless);
}

// Where refreshes bring less than was hoped for, they soon become rare.
void Multigrid::note_rate(double rate) {
  if (std::exchange(just_refreshed_, false))
    fresh_rate_ = (fresh_rate_ + std::min(rate, 2 * fresh_rate_)) / 2;
}

// A refresh is due when it costs fewer iterations than it saves in the rest of a solve, or than stale vectors
// have already cost in earlier ones.
bool Multigrid::solve_and_refresh(const SchurOperator& q, const Spinor& b, Spinor& x, double source_norm,
                                  const SolveGoal& goal, SolverWork& work) {
  int iterations = 0;
  for (int refreshes = 0;; ++refreshes) {
    const bool may_refresh = refreshes < tuning.refreshes_in_a_solve;
    const auto patient = [&](double rate, double digits) {
      return rate < tuning.stalled_rate &&
             !(may_refresh && (rate - fresh_rate_) * digits > tuning.refresh_cost);
    };
    const OuterResult result =
        outer_solve(q, hierarchy_, b, x, goal.bound(source_norm), goal.max_iterations - iterations, patient);
    iterations += result.iterations;
    work.iterations += result.iterations;
    log::debug("multigrid: twist {:.3g}, rho {:.3g}: |r|/|b| from {:.1e} to {:.1e} in {} iterations",
               q.parameters().twist, q.parameters().rho, result.first_norm / source_norm,
               result.norm / source_norm, result.iterations);
    if (result.converged) {
      const double digits = std::log10(result.first_norm / result.norm);
      if (digits >= 1) {
        note_rate(result.iterations / digits);
        excess_iterations_ += std::max(0.0, result.iterations - fresh_rate_ * digits);
      }
      work.add_solve(result.norm / source_norm);
      return true;
    }
    if (!(result.norm < source_norm)) x.clear();
    if (!may_refresh || null_vectors_.spoilt() || iterations >= goal.max_iterations) {
      ++upkeep_.stalls;
      log::warning("multigrid: stalled at |r|/|b| = {:.2e} after {} iterations and {} refreshes",
                   result.norm / source_norm, iterations, refreshes);
      return false;
    }
    if (result.rate < tuning.stalled_rate) note_rate(result.rate);
    refresh(without_masses(q));
  }
}

bool Multigrid::solve(const SchurOperator& q, const Spinor& b, Spinor& x, const SolveGoal& goal,
                      SolverWork& work) {
  const double source_norm = std::sqrt(norm2(b));
  if (!std::isfinite(source_norm)) throw NumericalError("the source of a solve is not a number");
  if (source_norm == 0) {
    x.clear();
    return true;
  }
  if (std::ranges::count(left_to_cg_, q.parameters()) > 0) return false;
  follow_links(without_masses(q));
  if (solve_and_refresh(q, b, x, source_norm, goal, work)) return true;
  log::warning("multigrid: setting it up afresh");
  set_up(without_masses(q));
  if (solve_and_refresh(q, b, x, source_norm, goal, work)) return true;
  log::warning("multigrid: CG takes over these masses until the next trajectory");
  ++upkeep_.fallbacks;
  left_to_cg_.insert(left_to_cg_.end(), {q.parameters(), q.adjoint().parameters()});
  return false;
}

}  // namespace trefoil::multigrid
