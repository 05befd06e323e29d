#include "solvers/multigrid/batch.h"

#include <algorithm>
#include <cmath>

#include "lattice/linear_algebra.h"

namespace trefoil::multigrid {
namespace {

// In (Q Q^+)^-1 b the first residual reaches x through two inverses, and has more of the low modes than CG's
// would. So it gets this share of the tolerance.
constexpr double first_share = 0.02;

Spinor guess_or_zero(const Spinor* guess, const Spinor& like) {
  if (guess != nullptr) return guess->clone();
  Spinor zero = like.like();
  zero.clear();
  return zero;
}

// A system on its way: first y = Q^-1 b, and for a normal equation then x = (Q^+)^-1 y.
class OpenSystem {
 public:
  explicit OpenSystem(const System& system)
      : system_(&system), normal_(std::get_if<NormalInverse>(&system.task)) {
    const Spinor* guess = nullptr;
    if (const auto* full = std::get_if<FullInverse>(&system.task)) {
      FullSpinor source = full->source();
      eliminate_even_sites(system.q, source);
      b_ = std::move(source.odd);
      even_source_ = std::move(source.even);
    } else if (const auto* inverse = std::get_if<Inverse>(&system.task)) {
      b_ = inverse->source();
      guess = inverse->guess;
    } else if (const auto* norm = std::get_if<InverseNorm>(&system.task)) {
      b_ = norm->source();
      guess = norm->guess;
    } else {
      b_ = normal_->source();
      guess = normal_->guess != nullptr ? &normal_->guess->y : normal_->y_guess;
    }
    source_norm_ = std::sqrt(norm2(*b_));
    y_ = guess_or_zero(guess, *b_);
  }

  bool is_normal() const { return normal_ != nullptr; }
  std::int64_t iterations() const { return work_.iterations; }

  // Only the system's own tolerance, not a share of it, may count as below rounding.
  Task first_task() {
    const double bound = system_->goal.bound(source_norm_) * (is_normal() ? first_share : 1);
    return {system_->q, &*b_, &*y_,
            system_->goal.with_bound(std::max(bound, 2 * smallest_residual * source_norm_)), &work_};
  }

  Task second_task() {
    b_.reset();
    x_ = guess_or_zero(normal_->guess != nullptr ? &normal_->guess->x : nullptr, *y_);
    const double growth = source_norm_ > 0 ? std::sqrt(norm2(*y_)) / source_norm_ : 1;
    return {system_->q.adjoint(), &*y_, &*x_,
            system_->goal.with_bound(growth * system_->goal.bound(source_norm_)), &work_};
  }

  void finish() {
    system_->work->iterations += work_.iterations;
    if (source_norm_ > 0) system_->work->add_solve(work_.worst_residual);
    if (work_.worst_residual * source_norm_ > system_->goal.bound(source_norm_)) note_rounding_floor();
    b_.reset();
    if (const auto* full = std::get_if<FullInverse>(&system_->task))
      full->then(with_even_sites(system_->q, std::move(*y_), *even_source_));
    if (const auto* inverse = std::get_if<Inverse>(&system_->task)) inverse->then(std::move(*y_));
    if (const auto* norm = std::get_if<InverseNorm>(&system_->task)) norm->then(norm2(*y_));
    if (is_normal()) normal_->then({std::move(*x_), std::move(*y_)});
    if (system_->afterwards) system_->afterwards();
  }

 private:
  const System* system_;
  const NormalInverse* normal_;
  std::optional<Spinor> b_, even_source_, y_, x_;
  double source_norm_ = 0;
  SolverWork work_;
};

void solve_or_fall_back(Multigrid& multigrid, std::vector<Task>& tasks) {
  multigrid.solve(tasks);
  for (const Task& task : tasks) {
    if (!task.solved) *task.x = inverse_by_cg(task.q, *task.b, task.goal, *task.work, task.x);
  }
  tasks.clear();
}

}  // namespace

bool can_solve(const System& system) {
  const auto& task = system.task;
  return system.q.parameters().flavours == 1 &&
         (std::holds_alternative<Inverse>(task) || std::holds_alternative<InverseNorm>(task) ||
          std::holds_alternative<NormalInverse>(task) || std::holds_alternative<FullInverse>(task));
}

void solve_together(Multigrid& multigrid, std::span<const System* const> systems) {
  std::string names;
  for (const System* system : systems)
    names += (names.empty() || system->monomial.empty() ? "" : " + ") + system->monomial;
  std::vector<OpenSystem> open;
  open.reserve(systems.size());
  SolverWork all;
  as_monomial(names, all, [&] {
    std::vector<Task> tasks;
    tasks.reserve(systems.size());
    for (const System* system : systems) tasks.push_back(open.emplace_back(*system).first_task());
    solve_or_fall_back(multigrid, tasks);
    for (OpenSystem& system : open) {
      if (system.is_normal()) tasks.push_back(system.second_task());
    }
    solve_or_fall_back(multigrid, tasks);
    for (OpenSystem& system : open) {
      all.iterations += system.iterations();
      system.finish();
    }
  });
  for (std::size_t i = 0; i < open.size() && all.iterations > 0; ++i)
    systems[i]->work->seconds +=
        all.seconds * static_cast<double>(open[i].iterations()) / static_cast<double>(all.iterations);
}

}  // namespace trefoil::multigrid
