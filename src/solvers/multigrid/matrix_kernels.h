#pragma once

#include "device/launch.h"
#include "solvers/multigrid/matrices.h"

namespace trefoil::multigrid {

// out = direct M + reflected gamma_5 M^+ gamma_5 + i twist gamma_5. An item is an entry.
struct MixMatrices {
  static std::string name() { return "mix coarse matrices"; }
  static Cost cost() { return {16, 4}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = item % in.size;
    const int column = item / in.size % in.size;
    const int matrix = item / in.size / in.size;
    ComplexFloat value{0, row == column ? twist * in.gamma5(row) : 0};
    if (direct) value += in(matrix, row, column);
    if (reflected) value += in.gamma5(row) * in.gamma5(column) * conj(in(matrix, column, row));
    out(matrix, row, column) = value;
  }

  Matrices out, in;
  bool direct, reflected;
  float twist;
};

// Gauss-Jordan inversion in place, for `width` pivots at a time. There is no pivoting: gamma_5 M is Hermitian
// plus i twist, so no leading block has a singular value below the twist.
struct Elimination {
  static constexpr int width = 8;

  TREFOIL_INLINE bool is_pivot(int index) const { return index >= first && index < first + width; }
  TREFOIL_INLINE int place(int matrix, int k, int index) const {
    return (matrix * width + k) * m.size + index;
  }

  Matrices m;
  int first;
  ComplexFloat* pivot_rows;     // [matrix][k][column], divided by the pivot block
  ComplexFloat* pivot_columns;  // [matrix][k][row]
};

// An item is (matrix, index), and solves with the pivot block by itself.
struct CopyPivots {
  static constexpr int width = Elimination::width;
  static std::string name() { return "invert coarse matrices, pivots"; }
  static Cost cost() { return {32.0 * width, 2000}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int index = item % e.m.size;
    const int matrix = item / e.m.size;
    ComplexFloat upper[width][width + 1];
    TREFOIL_UNROLL
    for (int i = 0; i < width; ++i) {
      const ComplexFloat unit{index == e.first + i ? 1.0F : 0.0F, 0};
      e.pivot_columns[e.place(matrix, i, index)] =
          e.is_pivot(index) ? unit : -e.m(matrix, index, e.first + i);
      ComplexFloat row[width + 1];
      TREFOIL_UNROLL
      for (int j = 0; j < width; ++j) row[j] = e.m(matrix, e.first + i, e.first + j);
      row[width] = e.is_pivot(index) ? unit : e.m(matrix, e.first + i, index);
      TREFOIL_UNROLL
      for (int k = 0; k < i; ++k) {
        for (int j = k + 1; j <= width; ++j) row[j] = mad(-row[k], upper[k][j], row[j]);
      }
      const ComplexFloat inverse = reciprocal(abs2(row[i])) * conj(row[i]);
      TREFOIL_UNROLL
      for (int j = i + 1; j <= width; ++j) upper[i][j] = inverse * row[j];
    }
    TREFOIL_UNROLL
    for (int i = width - 1; i >= 0; --i) {
      TREFOIL_UNROLL
      for (int j = i + 1; j < width; ++j)
        upper[i][width] = mad(-upper[i][j], upper[j][width], upper[i][width]);
      e.pivot_rows[e.place(matrix, i, index)] = upper[i][width];
    }
  }

  Elimination e;
};

// An item is a tile of two rows and four columns.
struct Eliminate {
  using Pair = Chunk<ComplexFloat>;
  static std::string name() { return "invert coarse matrices, update"; }
  static Cost cost() { return {128, 64.0 * Elimination::width}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = 2 * row_tiles.split(item);
    const int column = 4 * column_tiles.split(item);
    const auto pair_at = [](ComplexFloat& entry) -> Pair& { return reinterpret_cast<Pair&>(entry); };
    Pair tile[4] = {};
    if (!e.is_pivot(row) && !e.is_pivot(column)) {
      TREFOIL_UNROLL
      for (int j = 0; j < 4; ++j) tile[j] = pair_at(e.m(item, row, column + j));
    }
    TREFOIL_UNROLL
    for (int k = 0; k < Elimination::width; ++k) {
      const Pair left = pair_at(e.pivot_columns[e.place(item, k, row)]);
      const Pair right[2] = {pair_at(e.pivot_rows[e.place(item, k, column)]),
                             pair_at(e.pivot_rows[e.place(item, k, column + 2)])};
      TREFOIL_UNROLL
      for (int i = 0; i < 8; ++i) {
        ComplexFloat& entry = tile[i / 2].values[i % 2];
        entry = mad(left.values[i % 2], right[i / 4].values[i / 2 % 2], entry);
      }
    }
    TREFOIL_UNROLL
    for (int j = 0; j < 4; ++j) pair_at(e.m(item, row, column + j)) = tile[j];
  }

  Elimination e;
  Divisor row_tiles, column_tiles;
};

// out = factor (M + i twist gamma_5) in + keep out, for matrices [matrix][column][row] that need not be
// square. An item is (matrix, row).
struct MultiplyMatrices {
  static constexpr int batch = 8;
  static std::string name() { return "coarse matrix times vector"; }
  Cost cost() const { return {8.0 * columns, 8.0 * columns}; }

  TREFOIL_INLINE void operator()(int item) const {
    int matrix = item;
    const int row = by_rows.split(matrix);
    const ComplexFloat* entry = matrices + static_cast<std::size_t>(matrix) * columns * rows + row;
    const Chunk<ComplexFloat>* v = in + matrix * columns / 2;
    ComplexFloat sum[2] = {};
    for (int done = 0; done < columns; done += batch) {
      TREFOIL_UNROLL
      for (int j = 0; j < batch; j += 2) {
        const Chunk<ComplexFloat> pair = v[(done + j) / 2];
        sum[0] = mad(entry[(done + j) * rows], pair.values[0], sum[0]);
        sum[1] = mad(entry[(done + j + 1) * rows], pair.values[1], sum[1]);
      }
    }
    if (twist != 0)
      sum[0] = mad(2 * row < rows ? twist : -twist, times_i(v[row / 2].values[row % 2]), sum[0]);
    const ComplexFloat result = factor * (sum[0] + sum[1]);
    out[item] = keep == 0 ? result : mad(keep, out[item], result);
  }

  ComplexFloat* out;
  const Chunk<ComplexFloat>* in;
  const ComplexFloat* matrices;
  int rows, columns;
  Divisor by_rows;
  float factor = 1;
  float keep = 0;
  float twist = 0;
};

// out[row] = sum over the parts of in[part][row]. The number of parts is a multiple of the batch.
struct SumOfProducts {
  static constexpr int batch = 16;
  static std::string name() { return "coarsest solve, sum of parts"; }
  Cost cost() const { return {8.0 * parts, 2.0 * parts}; }

  TREFOIL_INLINE void operator()(int row) const {
    ComplexFloat sum{};
    for (int done = 0; done < parts; done += batch) {
      TREFOIL_UNROLL
      for (int part = 0; part < batch; ++part) sum += in[(done + part) * rows + row];
    }
    out[row] = sum;
  }

  ComplexFloat* out;
  const ComplexFloat* in;
  int rows, parts;
};

}  // namespace trefoil::multigrid
