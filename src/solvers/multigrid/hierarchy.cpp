#include "solvers/multigrid/hierarchy.h"

#include <algorithm>
#include <cmath>

#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

// One near-null vector on both parities, in single precision.
struct ExtendedVector {
  explicit ExtendedVector(const Lattice& lattice)
      : odd(lattice, 1, Precision::single), even(odd.like(Parity::even)) {}

  void take(const SchurOperator& q, const FineVectors& vectors, int number) {
    assign(odd, vectors[number / 2], 1, number % 2);
    q.apply_even(even, odd);
  }

  Spinor odd;
  Spinor even;
};

BothParities halves_of(const CoarseVector& batch, const CoarseOperator& op, int first, int count) {
  return {{part_of(batch.rows(), op.grid(), Parity::odd), op.vectors(), first, count},
          {part_of(batch.rows(), op.grid(), Parity::even), op.vectors(), first, count}};
}

}  // namespace

Hierarchy::Hierarchy(const Lattice& lattice, const Layout& layout, std::optional<double> coarse_mu_factor)
    : coarse_mu_factor_(coarse_mu_factor) {
  const profile::Scope scope("multigrid tables", profile::Category::setup);
  grids_.emplace_back(&lattice, lattice.partition());
  int chunks = fine_chunks;
  for (const LevelShape& shape : layout.levels) {
    const Grid& finer = grids_.back();
    const Grid& coarser = grids_.emplace_back(&lattice, coarsened(finer.partition(), shape.block));
    transfers_.emplace_back(finer, coarser, shape, chunks);
    operators_.emplace_back(coarser, shape.vectors);
    chunks = shape.vectors;
  }
  if (layout.direct) direct_.emplace(operators_.back());
}

std::size_t Hierarchy::bytes(const Partition& partition, const Layout& layout) {
  std::size_t total = 0;
  Partition level = partition;
  int chunks = fine_chunks;
  for (const LevelShape& shape : layout.levels) {
    const std::size_t finer_sites = volume(level.local());
    total +=
        Transfer::basis_bytes(chunks == fine_chunks ? finer_sites / 2 : finer_sites, chunks, shape.vectors) +
        Transfer::table_bytes(finer_sites, chunks, shape);
    level = coarsened(level, shape.block);
    total += CoarseOperator::bytes(volume(level.local()), shape.vectors);
    chunks = shape.vectors;
  }
  return total + (layout.direct ? DirectSolver::bytes(volume(level.global), chunks) : 0);
}

CoarseVectors Hierarchy::build_first_level(const SchurOperator& q, FineVectors vectors) {
  const profile::Scope scope("multigrid coarsening");
  Transfer& transfer = transfers_.front();
  const Lattice& lattice = vectors.front().lattice();
  std::array pair{ExtendedVector(lattice), ExtendedVector(lattice)};
  transfer.start_basis();
  CoarseVectors restricted;
  for (int first = 0; first < 2 * static_cast<int>(vectors.size()); first += 2) {
    if (first % vector_group == 0)
      restricted.emplace_back(transfer.coarser(), transfer.vectors(), vector_group).clear();
    BothParities both;
    for (int side = 0; side < 2; ++side) {
      pair[side].take(q, vectors, first + side);
      both.odd.add(rows_of(pair[side].odd));
      both.even.add(rows_of(pair[side].even));
    }
    const Members coarse = restricted.back().members(first % vector_group, 2);
    if (first < transfer.vectors()) {
      transfer.set_columns(first, both, coarse);
    } else {
      transfer.restrict_to(coarse, both);
    }
  }
  vectors.clear();
  operators_.front().coarsen(transfer, q);
  return restricted;
}

void Hierarchy::build_deeper_levels(const CoarseVectors& vectors) {
  const profile::Scope scope("multigrid coarsening");
  CoarseVectors restricted;
  for (int level = 1; level < levels(); ++level) {
    const CoarseOperator& finer = operators_[level - 1];
    Transfer& transfer = transfers_[level];
    const CoarseVectors& own = level == 1 ? vectors : restricted;
    transfer.start_basis();
    for (int first = 0; first < transfer.vectors(); first += vector_group) {
      CoarseVector batch(finer.grid(), finer.vectors(), vector_group);
      batch.copy_from(own[first / vector_group]);
      for (int i = 0; i < vector_group; i += 2)
        transfer.set_columns(first + i, halves_of(batch, finer, i, 2));
    }
    operators_[level].coarsen(transfer, finer);
    CoarseVectors next;
    for (std::size_t i = 0; level + 1 < levels() && i < own.size(); ++i) {
      next.emplace_back(transfer.coarser(), transfer.vectors(), vector_group);
      transfer.restrict_to(next.back().members(), halves_of(own[i], finer, 0, vector_group));
    }
    restricted = std::move(next);
  }
  if (direct_) direct_->operator_changed();
}

// A mode lambda is preconditioned to (lambda + i twist) / (lambda + i coarsest twist), so the geometric mean
// of the extremes serves a batch best.
void Hierarchy::set_twists(std::span<const double> twists) {
  const auto [least, most] = std::ranges::minmax(twists);
  if (direct_)
    direct_->set_twist(coarse_mu_factor_.value_or(tuning.direct_mu_factor) *
                       std::copysign(std::sqrt(least * most), least));
}

double Hierarchy::twist_on(int level, double twist) const {
  if (level + 1 < levels()) return twist;
  return twist * coarse_mu_factor_.value_or(std::clamp(tuning.iterated_twist / std::abs(twist),
                                                       tuning.least_iterated_mu_factor,
                                                       tuning.most_iterated_mu_factor));
}

}  // namespace trefoil::multigrid
