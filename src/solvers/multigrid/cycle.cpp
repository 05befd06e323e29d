#include "solvers/multigrid/cycle.h"

#include <algorithm>

#include "lattice/linear_algebra.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

int most_steps_on(std::size_t level) { return level == 0 ? tuning.most_coarse_steps : tuning.deeper_steps; }

std::array<FloatChunk*, most_gcr_steps> member_of_each(const std::vector<CoarseVector>& batches, int member) {
  std::array<FloatChunk*, most_gcr_steps> vectors{};
  for (std::size_t k = 0; k < batches.size(); ++k) vectors[k] = batches[k].members().data[member];
  return vectors;
}

void smooth(const SchurOperator& q, Spinor& z, const Spinor& source,
            const std::optional<std::array<double, 2>>& rho_of_sides = {}) {
  Spinor even = z.like(Parity::even);
  for (int step = 0; step < tuning.fine.steps; ++step) {
    const double weight = tuning.fine.weight(step);
    q.apply(z, z, even,
            {.y = &source,
             .z = &z,
             .weights = {.result = -weight, .y = weight, .z = 1, .lower_sign = 1},
             .rho_of_sides = rho_of_sides});
  }
}

}  // namespace

Cycle::Iteration::Iteration(const CoarseOperator& op, int width, int steps, GcrProgress* progress)
    : residual(op.grid(), op.vectors(), width),
      direction(op.grid(), op.vectors(), width),
      image(op.grid(), op.vectors(), width),
      scratch(op.grid(), op.vectors(), width),
      gcr(progress) {
  for (int k = 0; k < steps; ++k) {
    directions.emplace_back(op.grid(), op.vectors(), width);
    images.emplace_back(op.grid(), op.vectors(), width);
  }
}

Cycle::Cycle(const Hierarchy& hierarchy, std::vector<SchurOperator> members, GcrProgress* progress)
    : hierarchy_(&hierarchy), members_(std::move(members)) {
  for (int level = 0; level < hierarchy.levels(); ++level) {
    const CoarseOperator& op = hierarchy.coarse_operator(level);
    levels_.push_back({{op.grid(), op.vectors(), width()}, {op.grid(), op.vectors(), width()}, {}});
    if (level + 1 == hierarchy.levels() && hierarchy.direct_solver() != nullptr) break;
    Iteration& iteration = levels_.back().iteration.emplace(
        op, width(), most_steps_on(level), level == 0 ? progress : unread_progress_.data<GcrProgress>());
    for (int m = 0; m < width(); ++m)
      iteration.twists[m] =
          static_cast<float>(hierarchy.twist_on(level, coarse_twist(members_[m].parameters())));
  }
}

std::size_t Cycle::smoother_bytes(const Partition& partition, int width) {
  return (width > 1 ? 6 : 2) * Spinor::bytes(volume(partition.local()) / 2, Precision::half);
}

std::size_t Cycle::bytes(const Partition& partition, const Layout& layout, int width) {
  std::size_t total = smoother_bytes(partition, width);
  Partition grid = partition;
  for (std::size_t level = 0; level < layout.levels.size(); ++level) {
    grid = coarsened(grid, layout.levels[level].block);
    const bool iterated = level + 1 < layout.levels.size() || !layout.direct;
    total += (iterated ? Gcr::bytes() : 0) +
             (iterated ? 6 + 2 * most_steps_on(level) : 2) *
                 CoarseVector::bytes(volume(grid.local()), layout.levels[level].vectors, width);
  }
  return total;
}

// A direction for what the level's source holds, and its image. An even and an odd half step of Gauss and
// Seidel are one step on the level's Schur complement.
void Cycle::find_direction(int level) {  // NOLINT(misc-no-recursion): as deep as there are levels
  const CoarseOperator& op = hierarchy_->coarse_operator(level);
  Iteration& iteration = levels_[level].iteration.value();
  const CoarseVector& input = levels_[level].source;
  const bool is_coarsest = level + 1 == hierarchy_->levels();
  if (is_coarsest) {
    iteration.direction.clear();
  } else {
    const Transfer& transfer = hierarchy_->transfer(level + 1);
    transfer.restrict_to(levels_[level + 1].source.members(), {input.members(), input.members()});
    solve(level + 1, tuning.deeper_steps);
    transfer.prolong(iteration.direction.members(), levels_[level + 1].solution.members());
  }
  const CoarseOperator::Relaxation fields{iteration.direction.rows(), input.rows(), iteration.scratch.rows(),
                                          iteration.twists};
  const Smoother& smoother = is_coarsest ? tuning.coarsest : tuning.coarse;
  for (int step = 0; step < smoother.steps; ++step) {
    op.relax(Parity::even, fields, 1);
    op.relax(Parity::odd, fields, smoother.weight(step));
  }
  op.relax(Parity::even, fields, 1, iteration.image.rows());
  op.apply(Parity::odd, iteration.image.rows(), iteration.direction.rows(), iteration.twists);
}

void Cycle::solve(int level, int steps) {  // NOLINT(misc-no-recursion)
  const CoarseVector& source = levels_[level].source;
  const CoarseVector& solution = levels_[level].solution;
  std::optional<Iteration>& iteration = levels_[level].iteration;
  if (!iteration) return hierarchy_->direct_solver()->solve(solution.rows(), source.rows());

  const VectorItems items(source.rows(), hierarchy_->coarse_operator(level).vectors());
  iteration->residual.copy_from(source);
  std::vector<Gcr::Step> members;
  members.reserve(width());
  for (int m = 0; m < width(); ++m)
    members.push_back({m, 0, iteration->residual.members().data[m], source.members().data[m],
                       iteration->image.members().data[m], member_of_each(iteration->images, m)});
  for (int k = 0; k < steps; ++k) {
    if (level == 0) {
      first_level_direction_();
    } else {
      find_direction(level);
    }
    iteration->directions[k].copy_from(iteration->direction);
    for (Gcr::Step& member : members) member.number = k;
    iteration->gcr.step(items, members, k + 1 < steps);
  }
  iteration->gcr.find_factors(0, width(), steps);
  for (int m = 0; m < width(); ++m) {
    const auto directions = member_of_each(iteration->directions, m);
    combine(items, solution.members().data[m], std::span(directions).first(steps), iteration->gcr.factors(m));
  }
}

void Cycle::operator()(std::span<const Fields> fields, int coarse_steps) {
  Members residuals;
  Members corrections;
  for (const Fields& member : fields) {
    residuals.add(rows_of(*member.residual));
    corrections.add(rows_of(*member.scratch));
  }
  hierarchy_->transfer(0).restrict_to(levels_[0].source.members(), {residuals});
  solve(0, coarse_steps);
  hierarchy_->transfer(0).prolong(corrections, levels_[0].solution.members());

  for (int m = 0; m + 1 < width(); m += 2) smooth_pair(m, fields.subspan(m, 2));
  if (width() % 2 == 1) smooth_alone(width() - 1, fields.back());
}

void Cycle::smooth_alone(int member, const Fields& fields) const {
  Spinor source = fields.answer->like();
  assign(source, *fields.residual);
  assign(*fields.answer, *fields.scratch);
  smooth(members_[member], *fields.answer, source);
}

// Two members share each reading of the links if their masses differ in rho alone. The smoother need not
// be exact, so the twist of the even sites moves into rho, as it does on the coarse levels.
void Cycle::smooth_pair(int first_member, std::span<const Fields> fields) const {
  Spinor source(fields.front().answer->lattice(), pair_shape);
  Spinor z = source.like();
  std::array<double, 2> rho{};
  for (int side = 0; side < 2; ++side) {
    assign(source, *fields[side].residual, 1, side);
    assign(z, *fields[side].scratch, 1, side);
    rho[side] = 2 * coarse_twist(members_[first_member + side].parameters());
  }
  smooth(without_masses(members_[first_member]), z, source, rho);
  for (int side = 0; side < 2; ++side) assign(*fields[side].answer, z, 1, side);
}

// The need changes little from one cycle to the next. Where the drop was not reached, one step is added.
int next_coarse_steps(const GcrProgress& progress, int width, int steps) {
  int needed = 1;
  for (int m = 0; m < width; ++m) {
    const double goal2 = tuning.coarse_drop * tuning.coarse_drop * progress[m][0];
    while (needed <= steps && progress[m][needed] > goal2) ++needed;
  }
  return std::min(needed, tuning.most_coarse_steps);
}

}  // namespace trefoil::multigrid
