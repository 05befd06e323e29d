#include "solvers/multigrid/transfer.h"

#include "solvers/multigrid/transfer_kernels.h"

namespace trefoil::multigrid {
namespace {

// Long parts keep the partial sums few; on a coarse level short ones keep the threads many.
int sites_in_a_part(const Extents& block, int chunks) {
  constexpr int batch = SumOverPart<false>::batch;
  const int of_one_parity = static_cast<int>(volume(block) + 1) / 2;
  const int parts = chunks == 6 ? (of_one_parity + 31) / 32 : (of_one_parity + 15) / 16;
  return (of_one_parity + parts * batch - 1) / (parts * batch) * batch;
}

}  // namespace

Transfer::Transfer(const Grid& finer, const Grid& coarser, const LevelShape& shape, int chunks)
    : finer_(&finer),
      coarser_(&coarser),
      shape_(shape),
      chunks_(chunks),
      part_size_(sites_in_a_part(shape.block, chunks)),
      parts_(static_cast<int>(volume(shape.block) + 2 * part_size_ - 1) / (2 * part_size_)),
      basis_(bytes(finer.volume(), chunks, shape.vectors)),
      partial_sums_(bytes(std::size_t{2} * parts_ * coarser.volume(), chunks, shape.vectors)) {
  const auto size = static_cast<std::size_t>(volume(shape.block));
  const std::size_t per_parity = static_cast<std::size_t>(parts_) * part_size_;
  std::vector<int> members(finer.volume());
  std::vector<int> aggregate_of(finer.volume());
  std::vector<int> parts(2 * per_parity * coarser.volume(), -1);
  for (int position = 0; position < coarser.volume(); ++position) {
    const Extents corner = coordinates(position, coarser.partition().local());
    const int aggregate = coarser.site(corner);
    std::array<std::size_t, 2> next{2 * per_parity * aggregate, 2 * per_parity * aggregate + per_parity};
    for (std::size_t i = 0; i < size; ++i) {
      Extents x = coordinates(static_cast<std::int64_t>(i), shape.block);
      for (int mu = 0; mu < 4; ++mu) x[mu] += corner[mu] * shape.block[mu];
      const int site = finer.site(x);
      members[aggregate * size + i] = site;
      aggregate_of[site] = aggregate;
      parts[next[site < finer.first(Parity::odd) ? 1 : 0]++] = site;
    }
  }
  members_ = uploaded<int>(members);
  aggregate_of_ = uploaded<int>(aggregate_of);
  parts_of_aggregates_ = uploaded<int>(parts);
}

std::size_t Transfer::bytes(std::size_t finer_sites, int chunks, int vectors) {
  return sizeof(Chunk<FixedPair>) * finer_sites * chunks * vectors / 2;
}

Aggregates Transfer::aggregates() const {
  return {members_.data<int>(), static_cast<int>(volume(shape_.block)), as_site(shape_.block)};
}

BasisRows Transfer::basis() const {
  return {basis_.data<Chunk<FixedPair>>(), chunks_ * vectors() / 2, 0, finer_->volume()};
}

template <bool Norms>
void Transfer::sum_over_aggregates(const VectorRows& coarse, const BothParities& fine, int pairs) const {
  const int parts = fine.even.chunks > 0 ? 2 * parts_ : parts_;
  auto* partial_sums = partial_sums_.data<Chunk<ComplexFloat>>();
  launch(SumOverPart<Norms>{fine, basis(), parts_of_aggregates_.data<int>(), chunks_, pairs, parts, parts_,
                            part_size_, partial_sums},
         coarser_->volume() * parts * pairs * chunks_);
  launch(SumOfParts{coarse, partial_sums, chunks_, pairs, parts, chunks_ / 2, Norms ? 1 : basis_unit},
         coarser_->volume() * 2 * pairs);
}

void Transfer::restrict_to(const VectorRows& coarse, const BothParities& fine, int columns) const {
  sum_over_aggregates<false>(coarse, fine, (columns + 1) / 2);
}

void Transfer::prolong(const VectorRows& fine, const VectorRows& coarse, int columns, bool subtract) const {
  launch(Prolong{fine, coarse, basis(), aggregate_of_.data<int>(), chunks_, (columns + 1) / 2, subtract},
         fine.count * chunks_);
}

// Classical Gram-Schmidt, twice: in an aggregate most of a vector lies in the span of the earlier ones.
void Transfer::set_column(int column, const BothParities& vector) {
  const CoarseVector sums(*coarser_, vectors());
  for (int pass = 0; pass < 2 && column > 0; ++pass) {
    restrict_to(sums.rows(), vector, column);
    for (const VectorRows& part : {vector.even, vector.odd}) prolong(part, sums.rows(), column, true);
  }
  sum_over_aggregates<true>(sums.rows(), vector, 1);
  for (const VectorRows& part : {vector.even, vector.odd}) {
    launch(StoreColumn{part, sums.rows(), basis(), aggregate_of_.data<int>(), chunks_, column},
           part.count * chunks_);
  }
}

}  // namespace trefoil::multigrid
