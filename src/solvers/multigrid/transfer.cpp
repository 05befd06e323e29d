#include "solvers/multigrid/transfer.h"

#include <stdexcept>

#include "solvers/multigrid/transfer_kernels.h"

namespace trefoil::multigrid {
namespace {

// Long parts keep the partial sums few; on a coarse level short ones keep the threads many.
int sites_in_a_part(const Extents& block, int chunks) {
  const int longest = chunks == fine_chunks ? 32 : 16;
  const int of_one_parity = static_cast<int>(volume(block) + 1) / 2;
  const int parts = (of_one_parity + longest - 1) / longest;
  return (of_one_parity + parts * sites_in_flight - 1) / (parts * sites_in_flight) * sites_in_flight;
}

int parts_of_a_parity(const Extents& block, int chunks) {
  const int size = sites_in_a_part(block, chunks);
  return static_cast<int>(volume(block) + 2 * size - 1) / (2 * size);
}

std::size_t partial_sum_bytes(std::size_t finer_sites, int chunks, const LevelShape& shape) {
  const std::size_t parts = finer_sites / volume(shape.block) * parts_of_a_parity(shape.block, chunks);
  return Transfer::basis_bytes(parts * widest_batch * (chunks == fine_chunks ? 1 : 2), chunks, shape.vectors);
}

// On a coarse site, the chunk of each chirality that belongs to this pair of columns comes first.
Members from_pair(Members coarse, int pair) {
  for (int m = 0; m < coarse.width; ++m) coarse.data[m] += pair;
  return coarse;
}

}  // namespace

Transfer::Transfer(const Grid& finer, const Grid& coarser, const LevelShape& shape, int chunks)
    : finer_(&finer),
      coarser_(&coarser),
      shape_(shape),
      chunks_(chunks),
      part_size_(sites_in_a_part(shape.block, chunks)),
      parts_(parts_of_a_parity(shape.block, chunks)),
      partial_sums_(partial_sum_bytes(finer.volume(), chunks, shape)) {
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

std::size_t Transfer::table_bytes(std::size_t finer_sites, int chunks, const LevelShape& shape) {
  constexpr std::size_t numbers_per_site = 3 + face_count;  // with the finer grid's neighbours
  return partial_sum_bytes(finer_sites, chunks, shape) + sizeof(int) * numbers_per_site * finer_sites;
}

std::size_t Transfer::basis_bytes(std::size_t finer_sites, int chunks, int vectors) {
  return sizeof(Chunk<FixedPair>) * finer_sites * chunks * vectors / 2;
}

Aggregates Transfer::aggregates() const {
  return {members_.data<int>(), static_cast<int>(volume(shape_.block)), as_site(shape_.block)};
}

BasisRows Transfer::basis() const {
  return {basis_.data<Chunk<FixedPair>>(), chunks_ * vectors() / 2, first_basis_site_,
          finer_->volume() - first_basis_site_};
}

void Transfer::start_basis() {
  basis_ = Buffer();
  basis_ = Buffer(basis_bytes(finer_->volume(), chunks_, vectors()));
  first_basis_site_ = 0;
}

void Transfer::keep_odd_sites() {
  Buffer odd(basis_bytes(finer_->count(Parity::odd), chunks_, vectors()));
  odd.copy_from(basis_, basis_.size() - odd.size());
  basis_ = std::move(odd);
  first_basis_site_ = finer_->first(Parity::odd);
}

BasisRows Transfer::basis_from(int pair) const {
  BasisRows rows = basis();
  rows.data += static_cast<std::size_t>(pair) * chunks_;
  return rows;
}

template <int Width, bool Norms>
void Transfer::sum_over_aggregates(const Members& coarse, const BothParities& fine, Pairs pairs,
                                   const Members& total) const {
  const int parts = fine.even.width > 0 ? 2 * parts_ : parts_;
  const int items = coarser_->volume() * parts * pairs.count * chunks_;
  if (sizeof(FloatChunk) * items * Width > partial_sums_.size())
    throw std::logic_error("too wide a batch for restriction");
  auto* partial_sums = partial_sums_.data<FloatChunk>();
  launch(SumOverPart<Width, Norms>{fine, basis_from(pairs.first), parts_of_aggregates_.data<int>(), chunks_,
                                   chunks_, pairs.count, parts, parts_, part_size_, items, partial_sums},
         items);
  launch(SumOfParts{from_pair(coarse, pairs.first), from_pair(total, pairs.first), partial_sums, chunks_,
                    pairs.count, parts, vectors(), items, chunks_ / 2, Norms ? 1 : basis_unit},
         coarser_->volume() * 2 * pairs.count * Width);
}

void Transfer::restrict_to(const Members& coarse, const BothParities& fine, Pairs pairs,
                           const Members& total) const {
  with_width(coarse.width,
             [&]<int Width>() { sum_over_aggregates<Width, false>(coarse, fine, pairs, total); });
}

void Transfer::prolong(const Members& fine, const Members& coarse, Pairs pairs, bool subtract) const {
  with_width(coarse.width, [&]<int Width>() {
    launch(Prolong<Width>{fine, from_pair(coarse, pairs.first), basis_from(pairs.first),
                          aggregate_of_.data<int>(), chunks_, chunks_, pairs.count, vectors(), subtract},
           fine.shape.count * chunks_);
  });
}

void Transfer::store_column(int column, const BothParities& vector) {
  const CoarseVector norms2(*coarser_, vectors());
  sum_over_aggregates<1, true>(norms2.rows(), vector, {0, 1}, {});
  for (const Members& part : {vector.even, vector.odd}) {
    launch(StoreColumn{part, norms2.rows(), basis(), aggregate_of_.data<int>(), chunks_, chunks_, column},
           part.shape.count * chunks_);
  }
}

// Classical Gram-Schmidt, twice: in an aggregate most of a vector lies in the span of the earlier ones. What
// is left of the two is far from parallel, so between them once is enough.
void Transfer::set_columns(int first, const BothParities& pair, const Members& restricted) {
  const CoarseVector overlaps(*coarser_, vectors(), 2);
  const auto take_out = [&](Pairs columns) {
    restrict_to(overlaps.members(), pair, columns, restricted);
    for (const Members& part : {pair.even, pair.odd}) prolong(part, overlaps.members(), columns, true);
  };
  const Pairs own{first / 2, 1};
  for (int pass = 0; pass < 2 && first > 0; ++pass) take_out({0, own.first});
  store_column(first, {pair.odd.member(0), pair.even.member(0)});
  take_out(own);
  store_column(first + 1, {pair.odd.member(1), pair.even.member(1)});
  if (restricted.width > 0) restrict_to(overlaps.members(), pair, own, restricted);
}

}  // namespace trefoil::multigrid
