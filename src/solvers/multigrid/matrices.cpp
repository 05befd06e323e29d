#include "solvers/multigrid/matrices.h"

#include <algorithm>
#include <bit>

#include "communication/gather.h"
#include "communication/ranks.h"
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
// The columns of each panel are shared out in `parts`. Only the pivots' panel must be whole for a step, and
// each entry is computed as on one rank.
void invert_by_wide_panels(const Matrices& m, int parts) {
  constexpr int width = Elimination::wide;
  const std::size_t bytes = sizeof(ComplexFloat) * width * m.size;
  Buffer rows(bytes + sizeof(ComplexFloat) * width * EliminateWide::panels);
  rows.clear();
  const Buffer columns(bytes);
  const MatrixBatch block(1, width, m.vectors);
  const int pairs = width / 2 / parts;
  const int first_pair = ranks::rank() % parts * pairs;
  const Buffer gathered(parts > 1 ? bytes / parts * ranks::count() : 0);
  const auto complete_panel = [&](int first) {
    if (parts == 1) return;
    all_gather_on_device(gathered.data(), &m(0, 0, first + 2 * first_pair), bytes / parts);
    copy_on_device(&m(0, 0, first), gathered.data(), bytes);
  };
  const int strips = m.size / width;
  const int groups = (strips + EliminateWide::panels - 1) / EliminateWide::panels;
  for (int first = 0; first < m.size; first += width) {
    complete_panel(first);
    const Elimination step{m, first, width, rows.data<ComplexFloat>(), columns.data<ComplexFloat>()};
    launch(CopyPivotBlock{step, block.view()}, width * width);
    invert_by_narrow_panels(block.view());
    launch(DivideByPivotBlock{step, block.view()}, width * m.size);
    launch(EliminateWide{step, strips, pairs, first_pair}, 128 * strips * ((groups * pairs + 7) / 8));
  }
  for (int first = 0; first < m.size; first += width) complete_panel(first);
}

}  // namespace

void MatrixBatch::assign(const MatrixBatch& matrices, double twist) {
  launch(MixMatrices{view_, matrices.view_, false, static_cast<float>(twist)}, view_.entries());
}

void MatrixBatch::assign_symmetrised(const MatrixBatch& matrices) {
  launch(MixMatrices{view_, matrices.view_, true, 0}, view_.entries());
}

void MatrixBatch::reflect() { launch(ReflectMatrices{view_}, view_.entries()); }

void MatrixBatch::invert() { invert_by_narrow_panels(view_); }

void MatrixBatch::invert_together() {
  if (view_.size % Elimination::wide != 0) return invert();
  const auto parts = std::bit_floor(static_cast<unsigned>(std::min(ranks::count(), Elimination::wide / 2)));
  invert_by_wide_panels(view_, static_cast<int>(parts));
}

}  // namespace trefoil::multigrid
