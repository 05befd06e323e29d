#include "solvers/multigrid/matrices.h"

#include "solvers/multigrid/matrix_kernels.h"

namespace trefoil::multigrid {
namespace {

MatrixBatch mixed(const MatrixBatch& in, bool direct, bool reflected, double twist) {
  MatrixBatch out = in.like();
  launch(MixMatrices{out.view(), in.view(), direct, reflected, static_cast<float>(twist)},
         in.view().entries());
  return out;
}

void invert(const Matrices& m) {
  const std::size_t bytes = sizeof(ComplexFloat) * Elimination::width * m.size * m.count;
  const Buffer rows(bytes);
  const Buffer columns(bytes);
  for (int first = 0; first < m.size; first += Elimination::width) {
    const Elimination step{m, first, rows.data<ComplexFloat>(), columns.data<ComplexFloat>()};
    launch(CopyPivots{step}, m.count * m.size);
    launch(Eliminate{step, m.size / 2, m.size / 4}, m.entries() / 8);
  }
}

}  // namespace

MatrixBatch MatrixBatch::symmetrised() const { return mixed(*this, true, true, 0); }

Matrices TwistedInverse::of(const MatrixBatch& matrices, double twist) {
  if (magnitude_ != std::abs(twist)) {
    magnitude_ = std::abs(twist);
    negative_.reset();
    positive_.reset();
    positive_ = mixed(matrices, true, false, std::abs(twist));
    invert(positive_->view());
  }
  if (twist >= 0) return positive_->view();
  if (!negative_) negative_ = mixed(*positive_, false, true, 0);
  return negative_->view();
}

}  // namespace trefoil::multigrid
