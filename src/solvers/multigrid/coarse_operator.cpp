#include "solvers/multigrid/coarse_operator.h"

#include "dirac/dirac_fields.h"
#include "solvers/multigrid/coarse_kernels.h"
#include "solvers/multigrid/galerkin_kernels.h"
#include "solvers/multigrid/matrix_kernels.h"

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

void multiply(const Matrices& m, const VectorRows& out, const VectorRows& in, double factor, double keep,
              float twist) {
  const ComplexFloat* first = m.data + static_cast<std::size_t>(in.first) * m.size * m.size;
  launch(MultiplyMatrices{reinterpret_cast<ComplexFloat*>(out.data), in.data, first, m.size, m.size, m.size,
                          static_cast<float>(factor), static_cast<float>(keep), twist},
         in.count * m.size);
}

}  // namespace

CoarseOperator::CoarseOperator(const Transfer& transfer)
    : transfer_(&transfer),
      links_(link_bytes(grid().volume(), vectors())),
      diagonal_(grid().volume(), 2 * vectors(), vectors()) {}

// With the diagonal and its inverses for both signs.
std::size_t CoarseOperator::bytes(std::size_t sites, int vectors) {
  return link_bytes(sites, vectors) + 3 * sizeof(ComplexFloat) * sites * 4 * vectors * vectors;
}

CoarseLinks CoarseOperator::links() const {
  constexpr float room_for_rounding = 1.01F;
  return {links_.data<Chunk<FixedPair>>(), grid().volume(), 2 * vectors(), room_for_rounding * kappa_};
}

void CoarseOperator::coarsen(const SchurOperator& fine) {
  constexpr Precision single = Precision::single;
  const DiracFields& fields = fine.fields();
  kappa_ = static_cast<float>(fine.parameters().kappa);
  diagonal_.clear();
  Buffer ghosts;
  for_each_constant<diagonal_term + 1>([&](auto term) {
    launch(CoarsenFine<term()>{{transfer_->aggregates(), diagonal_.view(), links()},
                               basis_for_term(*transfer_, term(), ghosts),
                               transfer_->finer().neighbours(),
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

void CoarseOperator::coarsen(const CoarseOperator& finer) {
  kappa_ = finer.kappa_;
  diagonal_.clear();
  const int rows = 2 * finer.vectors();
  const Buffer product(sizeof(ComplexFloat) * finer.grid().volume() * rows * 2 * vectors());
  Buffer ghosts;
  for (int term = 0; term <= diagonal_term; ++term) {
    launch(ApplyTermToBasis{product.data<ComplexFloat>(), basis_for_term(*transfer_, term, ghosts),
                            finer.links(), finer.diagonal_.view(), finer.grid().neighbours(), term, vectors(),
                            rows, vectors() / 2},
           finer.grid().volume() * vectors() * rows);
    launch(ProjectProduct{{transfer_->aggregates(), diagonal_.view(), links()},
                          transfer_->basis(),
                          product.data<Chunk<ComplexFloat>>(),
                          term,
                          finer.vectors(),
                          vectors() / 2,
                          2 * vectors()},
           grid().volume() * 2 * vectors() * vectors());
  }
  finish_coarsening();
}

void CoarseOperator::finish_coarsening() {
  diagonal_ = diagonal_.symmetrised();
  inverses_.forget();
  const CoarseLinks all = links();
  Buffer ghosts;
  for (int mu = 0; mu < 4; ++mu) {
    const Rows<FixedPair> forward{all.matrix(2 * mu + 1, 0), all.chunks(), 0, all.volume};
    launch(ReflectLinks{all, grid().with_ghosts(forward, ghosts, mu), grid().neighbours(), 2 * mu},
           all.volume * all.chunks());
  }
}

void CoarseOperator::set_twist(double twist) {
  twist_ = static_cast<float>(twist);
  inverse_ = inverses_.of(diagonal_, twist);
}

void CoarseOperator::hop(const VectorRows& out, const VectorRows& in, double factor,
                         const VectorRows* source) const {
  launch(CoarseHop{reinterpret_cast<ComplexFloat*>(out.data),
                   source != nullptr ? reinterpret_cast<const ComplexFloat*>(source->data) : nullptr,
                   grid().with_ghosts(in, ghosts_), links(), grid().neighbours(), 2 * vectors(), out.first,
                   static_cast<float>(factor)},
         out.count * 2 * vectors());
}

void CoarseOperator::add_diagonal(const VectorRows& out, const VectorRows& in) const {
  multiply(diagonal_.view(), out, in, 1, 1, twist_);
}

void CoarseOperator::apply_inverse(const VectorRows& out, const VectorRows& in, double factor,
                                   double keep) const {
  multiply(inverse_, out, in, factor, keep, 0);
}

}  // namespace trefoil::multigrid
