#include "solvers/multigrid/matrices.h"

#include "solvers/multigrid/matrix_kernels.h"

namespace trefoil::multigrid {
namespace {

void invert_by_narrow_panels(const Matrices& m) {
  const std::size_t bytes = sizeof(ComplexFloat) * Elimination::narrow * m.size * m.count;
  const Buffer rows(bytes);
  const Buffer columns(bytes);
  for (int first = 0; first < m.size; first += Elimination::narrow) {
    const Elimination step{m, first, Elimination::narrow, rows.data<ComplexFloat>(),
                           columns.data<ComplexFloat>()};
    launch(CopyPivots{step}, m.count * m.size);
    launch(Eliminate{step, m.size / 2, m.size / 4}, m.entries() / 8);
  }
}

// A large matrix is read and written once for each panel, so a wide one is needed to be bound by arithmetic.
void invert_by_wide_panels(const Matrices& m) {
  constexpr int width = Elimination::wide;
  const std::size_t bytes = sizeof(ComplexFloat) * width * m.size;
  const Buffer rows(bytes);
  const Buffer columns(bytes);
  const MatrixBatch block(1, width, m.vectors);
  for (int first = 0; first < m.size; first += width) {
    const Elimination step{m, first, width, rows.data<ComplexFloat>(), columns.data<ComplexFloat>()};
    launch(CopyPivotBlock{step, block.view()}, width * width);
    invert_by_narrow_panels(block.view());
    launch(DivideByPivotBlock{step, block.view()}, width * m.size);
    launch(EliminateWide{step, m.size / width}, m.entries() / EliminateWide::tile_entries);
  }
}

}  // namespace

void MatrixBatch::assign(const MatrixBatch& matrices, double twist) {
  launch(MixMatrices{view_, matrices.view_, false, static_cast<float>(twist)}, view_.entries());
}

void MatrixBatch::assign_symmetrised(const MatrixBatch& matrices) {
  launch(MixMatrices{view_, matrices.view_, true, 0}, view_.entries());
}

void MatrixBatch::reflect() { launch(ReflectMatrices{view_}, view_.entries()); }

void MatrixBatch::invert() {
  if (view_.count == 1 && view_.size % Elimination::wide == 0) return invert_by_wide_panels(view_);
  invert_by_narrow_panels(view_);
}

}  // namespace trefoil::multigrid
