#include "solvers/multigrid/direct_solver.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "communication/gather.h"
#include "profile/profile.h"
#include "solvers/multigrid/direct_kernels.h"

namespace trefoil::multigrid {
namespace {

// For each site of a rank's block, in that rank's order (even sites first), its number on the whole grid.
std::vector<int> whole_sites(const Partition& block, const Grid& whole) {
  std::vector<int> sites(volume(block.local()));
  for (int position = 0; position < static_cast<int>(sites.size()); ++position) {
    Extents x = coordinates(position, block.local());
    for (int mu = 0; mu < 4; ++mu) x[mu] += block.origin()[mu];
    sites[position] = whole.site(x);
  }
  std::ranges::sort(sites);
  return sites;
}

std::vector<int> gathered_sites(Partition block, const Grid& whole) {
  std::vector<int> places(whole.volume());
  int place = 0;
  for (block.rank = 0; block.rank < volume(block.grid); ++block.rank) {
    for (const int site : whole_sites(block, whole)) places[site] = place++;
  }
  return places;
}

std::vector<int> needed_odd_sites(const std::vector<int>& own, const Grid& whole) {
  const auto neighbours = downloaded(whole.neighbours(), std::size_t{face_count} * whole.volume());
  const int first_odd = whole.first(Parity::odd);
  std::set<int> needed;
  for (const int site : own) {
    for (int face = 0; face < face_count; ++face)
      needed.insert((site < first_odd ? neighbours[face_count * site + face] : site) - first_odd);
  }
  return {needed.begin(), needed.end()};
}

std::size_t batch_bytes(std::size_t sites, int vectors) {
  return CoarseVector::bytes(sites, vectors, widest_batch);
}

int count_of(const Buffer& sites) { return static_cast<int>(sites.size() / sizeof(int)); }

}  // namespace

DirectSolver::DirectSolver(const CoarseOperator& op)
    : op_(&op),
      grid_(nullptr, {op.grid().partition().global}),
      whole_(grid_, op.vectors()),
      inverse_(1, grid_.volume() * op.vectors(), op.vectors()),
      gathered_sites_(uploaded<int>(gathered_sites(op.grid().partition(), grid_))),
      staging_(batch_bytes(grid_.volume(), op.vectors())),
      source_(staging_.size()),
      solution_(staging_.size()) {
  const std::vector<int> own = whole_sites(op.grid().partition(), grid_);
  own_sites_ = uploaded<int>(own);
  needed_sites_ = uploaded<int>(needed_odd_sites(own, grid_));
  products_ =
      Buffer(batch_bytes(std::size_t{1} * count_of(needed_sites_) * grid_.count(Parity::odd), op.vectors()));
  solution_.clear();
}

std::size_t DirectSolver::bytes(std::size_t global_sites, int vectors) {
  const std::size_t unknowns = global_sites * vectors;
  return sizeof(ComplexFloat) * unknowns * unknowns + CoarseOperator::bytes(global_sites, vectors) +
         batch_bytes(global_sites * (3 + global_sites / 4), vectors);
}

void DirectSolver::gather(FloatChunk* whole, const FloatChunk* own, int chunks, const Buffer& staging) const {
  all_gather_on_device(staging.data(), own, sizeof(FloatChunk) * chunks * op_->grid().volume());
  launch(PickRows{whole, staging.data<FloatChunk>(), gathered_sites_.data<int>(), chunks},
         grid_.volume() * chunks);
}

void DirectSolver::operator_changed() {
  const CoarseLinks own = op_->links();
  whole_.take_scale(*op_);
  const Buffer staging(sizeof(ComplexFloat) * whole_.diagonal().entries());
  const auto chunks_of = [](auto* data) { return reinterpret_cast<FloatChunk*>(data); };
  for (int face = 0; face < face_count; ++face)
    gather(chunks_of(whole_.links().matrix(face, 0)), chunks_of(own.matrix(face, 0)), own.chunks(), staging);
  gather(chunks_of(whole_.diagonal().data), chunks_of(op_->diagonal().data), own.size * own.size / 2,
         staging);
  twist_.reset();
}

void DirectSolver::set_twist(double twist) {
  if (twist_ == twist) return;
  const profile::Scope scope("multigrid coarsest inverse");
  if (twist_ != -twist) {
    twist_ = std::abs(twist);
    whole_.invert_diagonal(*twist_);
    const CoarseLinks links = whole_.links();
    const MatrixBatch divided(face_count * grid_.count(Parity::even), links.size, whole_.vectors());
    launch(DivideEvenHops{divided.view(), whole_.inverse(), links}, divided.view().entries());
    inverse_.clear();
    launch(AssembleSchur{inverse_.view(), whole_.diagonal(), divided.view(), links, grid_.neighbours(),
                         static_cast<float>(*twist_)},
           whole_.diagonal().entries() / 2);
    inverse_.invert_together();
  }
  if (twist_ == twist) return;
  inverse_.reflect();
  whole_.invert_diagonal(twist);
  twist_ = twist;
}

// S x_o = b_o + H A^-1 b_e, and x_e = A^-1 (b_e + H x_o).
void DirectSolver::solve(const VectorRows& solution, const VectorRows& source) const {
  const bool is_shared = op_->grid().ghost_count() > 0;
  const VectorRows b =
      is_shared ? VectorRows{source_.data<FloatChunk>(), source.chunks, 0, grid_.volume()} : source;
  const VectorRows x =
      is_shared ? VectorRows{solution_.data<FloatChunk>(), source.chunks, 0, grid_.volume()} : solution;
  if (is_shared) gather(b.data, source.data, source.chunks, staging_);
  whole_.apply_inverse(Parity::even, x, b);
  whole_.add_hop(Parity::odd, b, x);

  const int vectors = whole_.vectors();
  const int needed = count_of(needed_sites_);
  const int parts = grid_.count(Parity::odd);
  with_width(b.chunks / vectors, [&]<int Width>() {
    launch(PartialProducts<Width>{products_.data<FloatChunk>(), part_of(b, grid_, Parity::odd).data,
                                  inverse_.view(), needed_sites_.data<int>(), vectors, needed},
           parts * needed * vectors);
  });
  const int row_length = 2 * b.chunks;
  launch(SumOfProducts{reinterpret_cast<ComplexFloat*>(part_of(x, grid_, Parity::odd).data),
                       products_.data<ComplexFloat>(), needed_sites_.data<int>(), row_length,
                       needed * row_length, parts},
         needed * row_length);

  whole_.add_hop(Parity::even, b, x);
  whole_.apply_inverse(Parity::even, x, b);
  if (is_shared)
    launch(PickRows{solution.data, x.data, own_sites_.data<int>(), x.chunks}, solution.count * x.chunks);
}

}  // namespace trefoil::multigrid
