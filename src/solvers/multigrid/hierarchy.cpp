#include "solvers/multigrid/hierarchy.h"

#include <algorithm>
#include <cmath>

#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {

Hierarchy::Hierarchy(const Lattice& lattice, const Layout& layout, std::optional<double> coarse_mu_factor)
    : coarse_mu_factor_(layout.direct ? coarse_mu_factor.value_or(tuning.direct_mu_factor)
                                      : coarse_mu_factor) {
  const profile::Scope scope("multigrid tables", profile::Category::setup);
  grids_.emplace_back(lattice, lattice.partition());
  int chunks = 6;
  for (const LevelShape& shape : layout.levels) {
    const Grid& finer = grids_.back();
    const Grid& coarser = grids_.emplace_back(lattice, coarsened(finer.partition(), shape.block));
    operators_.emplace_back(transfers_.emplace_back(finer, coarser, shape, chunks));
    chunks = shape.vectors;
  }
  for (std::size_t level = operators_.size(); level-- > 0;) {
    const CoarseCorrection* next = corrections_.empty() ? nullptr : &corrections_.front();
    corrections_.emplace_front(transfers_[level], next == nullptr && layout.direct
                                                      ? direct_solver(operators_[level])
                                                      : iterative_solver(operators_[level], next));
  }
}

std::size_t Hierarchy::bytes(const Partition& partition, const Layout& layout) {
  constexpr std::size_t table_bytes_per_site = sizeof(int) * (face_count + 3);
  std::size_t total = 0;
  Partition level = partition;
  int chunks = 6;
  for (const auto& [block, vectors] : layout.levels) {
    const std::size_t finer_sites = volume(level.local());
    // P, with its partial sums and the ghosts of one direction.
    total +=
        Transfer::bytes(finer_sites + finer_sites / 6, chunks, vectors) + table_bytes_per_site * finer_sites;
    level = coarsened(level, block);
    total += CoarseOperator::bytes(volume(level.local()), vectors);
    chunks = vectors;
  }
  const std::size_t size = 2 * volume(level.global) * chunks;
  return total + (layout.direct ? 3 * sizeof(ComplexFloat) * size * size : 0);
}

void Hierarchy::build(const SchurOperator& q, std::span<const Spinor> null_vectors) {
  const profile::Scope scope("multigrid coarsening");
  Spinor even = null_vectors.front().like(Parity::even);
  for (std::size_t level = 0; level < transfers_.size(); ++level) {
    for (int column = 0; column < transfers_[level].vectors(); ++column) {
      Spinor odd = null_vectors[column].clone();
      q.apply_even(even, odd);
      BothParities vector{rows_of(odd, odd.items()), rows_of(even)};
      std::deque<CoarseVector> restricted;
      for (std::size_t above = 0; above < level; ++above) {
        const Grid& grid = grids_[above + 1];
        const VectorRows& whole = restricted.emplace_back(grid, transfers_[above].vectors()).rows();
        transfers_[above].restrict_to(whole, vector);
        vector = {part_of(whole, grid, Parity::odd), part_of(whole, grid, Parity::even)};
      }
      transfers_[level].set_column(column, vector);
    }
    if (level == 0) {
      operators_[level].coarsen(q);
    } else {
      operators_[level].coarsen(operators_[level - 1]);
    }
    corrections_[level].solver().operator_changed();
  }
}

// Rho sits on the odd sites, which hold half of a smooth vector's weight.
void Hierarchy::set_masses(const SchurOperator& q) {
  const double twist = q.parameters().twist + q.parameters().rho / 2;
  const double factor =
      coarse_mu_factor_.value_or(std::clamp(tuning.iterated_twist / std::abs(twist),
                                            tuning.least_iterated_mu_factor, tuning.most_iterated_mu_factor));
  for (const CoarseCorrection& correction : corrections_)
    correction.solver().set_twist(&correction == &corrections_.back() ? factor * twist : twist);
}

void Hierarchy::precondition(const SchurOperator& q, Spinor& z, Spinor& r) const {
  Spinor source = r.like(Precision::half);
  Spinor smoothed = source.like();
  Spinor even = source.like(Parity::even);
  to_half(source, r);
  corrections_.front()(rows_of(z, z.items()), rows_of(r, r.items()));
  to_half(smoothed, z);
  for (int step = 0; step < tuning.fine.steps; ++step) {
    const double weight = tuning.fine.weight(step);
    q.apply(
        smoothed, smoothed, even,
        {.y = &source, .z = &smoothed, .weights = {.result = -weight, .y = weight, .z = 1, .lower_sign = 1}});
  }
  to_single(z, smoothed);
}

}  // namespace trefoil::multigrid
