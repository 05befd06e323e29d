#include "solvers/multigrid/coarse_operator.h"

#include "dirac/dirac_fields.h"
#include "solvers/multigrid/coarse_kernels.h"
#include "solvers/multigrid/galerkin_kernels.h"

namespace trefoil::multigrid {
namespace {

std::size_t link_bytes(std::size_t sites, int vectors) {
  return sizeof(FixedPair) * face_count * sites * 4 * vectors * vectors;
}

GhostedRows<FixedPair> basis_for_term(const Transfer& transfer, int term, Buffer& storage) {
  const BasisRows own = transfer.basis();
  if (term == diagonal_term) return {own, {nullptr, own.chunks, own.count}};
  return transfer.finer().with_ghosts(own, storage, term);
}

ComplexFloat* numbers_of(const VectorRows& rows) { return reinterpret_cast<ComplexFloat*>(rows.data); }

}  // namespace

CoarseOperator::CoarseOperator(const Grid& grid, int vectors)
    : grid_(&grid),
      links_(link_bytes(grid.volume(), vectors)),
      diagonal_(grid.volume(), 2 * vectors, vectors),
      inverse_(grid.volume(), 2 * vectors, vectors),
      ghosts_(CoarseVector::bytes(grid.ghost_count(), vectors, widest_batch)) {}

std::size_t CoarseOperator::bytes(std::size_t sites, int vectors) {
  return link_bytes(sites, vectors) + 2 * sizeof(ComplexFloat) * sites * 4 * vectors * vectors;
}

CoarseLinks CoarseOperator::links() const {
  constexpr float room_for_rounding = 1.01F;
  return {links_.data<Chunk<FixedPair>>(), grid().volume(), 2 * vectors(), room_for_rounding * kappa_};
}

void CoarseOperator::coarsen(const Transfer& transfer, const SchurOperator& fine) {
  constexpr Precision single = Precision::single;
  const DiracFields& fields = fine.fields();
  kappa_ = static_cast<float>(fine.parameters().kappa);
  inverse_.clear();
  Buffer ghosts;
  for_each_constant<diagonal_term + 1>([&](auto term) {
    launch(CoarsenFine<term()>{{transfer.aggregates(), inverse_.view(), links()},
                               basis_for_term(transfer, term(), ghosts),
                               transfer.finer().neighbours(),
                               fields.lattice().half_volume(),
                               {fields.links<single>(Parity::even), fields.links<single>(Parity::odd)},
                               {fields.diagonal<single>(fine.parameters(), Parity::even),
                                fields.diagonal<single>(fine.parameters(), Parity::odd)},
                               kappa_,
                               vectors() / 2,
                               vectors() / 4},
           grid().volume() * vectors() * vectors() / 8);
  });
  finish_coarsening();
}

void CoarseOperator::coarsen(const Transfer& transfer, const CoarseOperator& finer) {
  kappa_ = finer.kappa_;
  inverse_.clear();
  const int rows = 2 * finer.vectors();
  const Buffer product(sizeof(ComplexFloat) * finer.grid().volume() * rows * 2 * vectors());
  Buffer ghosts;
  for (int term = 0; term <= diagonal_term; ++term) {
    launch(ApplyTermToBasis{product.data<ComplexFloat>(), basis_for_term(transfer, term, ghosts),
                            finer.links(), finer.diagonal_.view(), finer.grid().neighbours(), term, vectors(),
                            rows, vectors() / 2},
           finer.grid().volume() * vectors() * rows);
    launch(ProjectProduct{{transfer.aggregates(), inverse_.view(), links()},
                          transfer.basis(),
                          product.data<Chunk<ComplexFloat>>(),
                          term,
                          finer.vectors(),
                          vectors() / 2,
                          2 * vectors()},
           grid().volume() * 2 * vectors() * vectors());
  }
  finish_coarsening();
}

// The memory of the inverse has served for the matrices B of galerkin_kernels.h.
void CoarseOperator::finish_coarsening() {
  diagonal_.assign_symmetrised(inverse_);
  invert_diagonal();
  const CoarseLinks all = links();
  Buffer ghosts;
  for (int mu = 0; mu < 4; ++mu) {
    const Rows<FixedPair> forward{all.matrix(2 * mu + 1, 0), all.chunks(), 0, all.volume};
    launch(ReflectLinks{all, grid().with_ghosts(forward, ghosts, mu), grid().neighbours(), 2 * mu},
           all.volume * all.chunks());
  }
}

void CoarseOperator::invert_diagonal(double twist) {
  inverse_.assign(diagonal_, twist);
  inverse_.invert();
}

void CoarseOperator::hop(Parity parity, const VectorRows& out, const VectorRows& in, const VectorRows& source,
                         float factor, const Twists* twists) const {
  const auto neighbours = grid().with_ghosts(part_of(in, grid(), other(parity)), ghosts_);
  with_width(in.chunks / vectors(), [&]<int Width>() {
    const int rows = 2 * vectors() / CoarseHop<Width>::rows_of_item;
    launch(CoarseHop<Width>{numbers_of(out), numbers_of(source), twists != nullptr ? numbers_of(in) : nullptr,
                            neighbours, links(), grid().neighbours(), rows, grid().first(parity), factor,
                            twists != nullptr ? *twists : Twists{}},
           grid().count(parity) * rows);
  });
}

void CoarseOperator::multiply(Parity parity, const Matrices& matrices, const VectorRows& out,
                              const VectorRows& in, double factor, double keep, const Relaxation* fields,
                              const VectorRows& image) const {
  with_width(in.chunks / vectors(), [&]<int Width>() {
    launch(MultiplySites<Width>{out.data, in.data, matrices, vectors(), grid().first(parity),
                                static_cast<float>(factor), static_cast<float>(keep), image.data,
                                fields != nullptr ? fields->r.data : nullptr,
                                fields != nullptr ? fields->twists : Twists{}},
           grid().count(parity) * vectors());
  });
}

void CoarseOperator::add_hop(Parity parity, const VectorRows& out, const VectorRows& in) const {
  hop(parity, out, in, out, 1, nullptr);
}

void CoarseOperator::apply_inverse(Parity parity, const VectorRows& out, const VectorRows& in) const {
  multiply(parity, inverse(), out, in, 1, 0);
}

void CoarseOperator::apply(Parity parity, const VectorRows& out, const VectorRows& in,
                           const Twists& twists) const {
  hop(parity, out, in, {}, -1, &twists);
  multiply(parity, diagonal(), out, in, 1, 1);
}

void CoarseOperator::relax(Parity parity, const Relaxation& fields, double weight,
                           const VectorRows& image) const {
  hop(parity, fields.scratch, fields.z, fields.r, 1, &fields.twists);
  multiply(parity, inverse(), fields.z, fields.scratch, weight, 1 - weight, &fields, image);
}

}  // namespace trefoil::multigrid
