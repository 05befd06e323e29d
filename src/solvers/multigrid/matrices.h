// Batches of dense square matrices, for the site-diagonal terms and for the whole coarsest operator.
#pragma once

#include "solvers/multigrid/rows.h"

namespace trefoil::multigrid {

// [matrix][column][row]. The size is a multiple of 2 * vectors, and gamma_5 is +1 on the first half of each.
struct Matrices {
  ComplexFloat* data;
  int count;
  int size;
  int vectors;

  TREFOIL_INLINE ComplexFloat& operator()(int matrix, int row, int column) const {
    return data[(static_cast<std::size_t>(matrix) * size + column) * size + row];
  }
  TREFOIL_INLINE float gamma5(int row) const { return row / vectors % 2 == 0 ? 1 : -1; }

  int entries() const { return count * size * size; }
};

// Starts uninitialised.
class MatrixBatch {
 public:
  MatrixBatch(int count, int size, int vectors)
      : buffer_(sizeof(ComplexFloat) * count * size * size),
        view_{buffer_.data<ComplexFloat>(), count, size, vectors} {}

  const Matrices& view() const { return view_; }
  void clear() { buffer_.clear(); }

  // this = M + i twist gamma_5
  void assign(const MatrixBatch& matrices, double twist = 0);
  // this = M + gamma_5 M^+ gamma_5
  void assign_symmetrised(const MatrixBatch& matrices);
  // M <- gamma_5 M^+ gamma_5, which reverses the twist of an operator or of its inverse.
  void reflect();
  void invert();
  // Collective, for one large matrix that all ranks hold. Up to 32 of them share the work.
  void invert_together();

 private:
  Buffer buffer_;
  Matrices view_;
};

}  // namespace trefoil::multigrid
