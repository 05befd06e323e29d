#pragma once

#include "device/launch.h"
#include "solvers/multigrid/matrices.h"

namespace trefoil::multigrid {

// out = M + i twist gamma_5, with gamma_5 M^+ gamma_5 if `reflected`. An item is an entry.
struct MixMatrices {
  static std::string name() { return "mix coarse matrices"; }
  static Cost cost() { return {16, 4}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = item % in.size;
    const int column = item / in.size % in.size;
    const int matrix = item / in.size / in.size;
    ComplexFloat value{0, row == column ? twist * in.gamma5(row) : 0};
    value += in(matrix, row, column);
    if (reflected) value += in.gamma5(row) * in.gamma5(column) * conj(in(matrix, column, row));
    out(matrix, row, column) = value;
  }

  Matrices out, in;
  bool reflected;
  float twist;
};

// M <- gamma_5 M^+ gamma_5 in place. An item is an entry, and those on or below the diagonal swap a pair.
struct ReflectMatrices {
  static std::string name() { return "reverse the coarsest twist"; }
  static Cost cost() { return {16, 2}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = item % m.size;
    const int column = item / m.size % m.size;
    const int matrix = item / m.size / m.size;
    if (row < column) return;
    const float sign = m.gamma5(row) * m.gamma5(column);
    const ComplexFloat below = m(matrix, row, column);
    m(matrix, row, column) = sign * conj(m(matrix, column, row));
    m(matrix, column, row) = sign * conj(below);
  }

  Matrices m;
};

// Gauss-Jordan inversion in place, for a panel of `width` pivots at a time. With B the block of the pivots,
//   [[B, R], [C, M]] <- [[B^-1, B^-1 R], [-C B^-1, M - C B^-1 R]].
// That is one product of the pivot columns (1, -C) and the pivot rows B^-1 (1, R), added to M alone.
// There is no pivoting: a leading block is the operator on fewer sites, which lies further from the critical
// mass, and every solve checks its true residual.
struct Elimination {
  static constexpr int narrow = 8;
  static constexpr int wide = 64;

  TREFOIL_INLINE bool is_pivot(int index) const { return index >= first && index < first + width; }
  TREFOIL_INLINE int place(int matrix, int k, int index) const {
    return (matrix * width + k) * m.size + index;
  }

  Matrices m;
  int first;
  int width;
  ComplexFloat* pivot_rows;     // [matrix][k][column], divided by the pivot block
  ComplexFloat* pivot_columns;  // [matrix][k][row]
};

// An item is (matrix, index), and solves with the pivot block by itself.
struct CopyPivots {
  static constexpr int width = Elimination::narrow;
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
  static Cost cost() { return {128, 64.0 * Elimination::narrow}; }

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
    for (int k = 0; k < Elimination::narrow; ++k) {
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

// An item is an entry of the block.
struct CopyPivotBlock {
  static std::string name() { return "invert coarsest matrix, pivots"; }
  static Cost cost() { return {.bytes = 16}; }

  TREFOIL_INLINE void operator()(int item) const {
    block.data[item] = e.m(0, e.first + item % Elimination::wide, e.first + item / Elimination::wide);
  }

  Elimination e;
  Matrices block;
};

// Makes the pivot rows and columns from the block's inverse. An item is (index, k).
struct DivideByPivotBlock {
  static constexpr int width = Elimination::wide;
  static std::string name() { return "invert coarsest matrix, pivots"; }
  static Cost cost() { return {32, 8.0 * width}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int k = item % width;
    const int index = item / width;
    ComplexFloat row{};
    ComplexFloat column{index == e.first + k ? 1.0F : 0.0F, 0};
    if (e.is_pivot(index)) {
      row = inverse(0, k, index - e.first);
    } else {
      column = -e.m(0, index, e.first + k);
      for (int j = 0; j < width; ++j) row = mad(inverse(0, k, j), e.m(0, e.first + j, index), row);
    }
    e.pivot_rows[e.place(0, k, index)] = row;
    e.pivot_columns[e.place(0, k, index)] = column;
  }

  Elimination e;
  Matrices inverse;
};

// An item is a tile that stays in registers: four rows, and the same two columns of four panels. Four warps
// make 64 rows of 8 such pairs, so that most of what a thread reads has just been read by its neighbours.
// Of each panel it updates only some pairs; other ranks have the rest.
struct EliminateWide {
  static constexpr int width = Elimination::wide;
  static constexpr int panels = 4;
  static constexpr int tile_entries = 32;
  static constexpr int registers = 168;
  static std::string name() { return "invert coarsest matrix, update"; }
  static Cost cost() { return {16.0 * tile_entries, 8.0 * tile_entries * width}; }

  TREFOIL_INLINE void operator()(int item) const {
    int strip = item / 128;
    const int row = width * strips.split(strip) + item / 32 % 2 * 32 + item % 8 * 2;  // and 16 further
    int group = 8 * strip + item / 64 % 2 * 4 + item / 8 % 4;
    const int pair = first_pair + own_pairs.split(group);
    const int column = panels * width * group + 2 * pair;
    if (column >= e.m.size) return;
    const auto column_of = [&](int j) { return column + j / 2 * width + j % 2; };
    const auto entries = [&](int i, int j) -> FloatChunk& {
      return reinterpret_cast<FloatChunk&>(e.m(0, row + 16 * i, column_of(j)));
    };
    FloatChunk tile[2][8] = {};
    TREFOIL_UNROLL
    for (int n = 0; n < 16; ++n) {
      if (column_of(n / 2) < e.m.size && !e.is_pivot(row) && !e.is_pivot(column_of(n / 2)))
        tile[n % 2][n / 2] = entries(n % 2, n / 2);
    }
    const auto* left = reinterpret_cast<const FloatChunk*>(e.pivot_columns + row);
    const auto* right = reinterpret_cast<const FloatChunk*>(e.pivot_rows + column);
    const int stride = e.m.size / 2;
    TREFOIL_NO_UNROLL
    for (int done = 0; done < width; done += 2) {
      TREFOIL_UNROLL
      for (int k = 0; k < 2; ++k, left += stride, right += stride) {
        const FloatChunk a[2] = {left[0], left[8]};
        const FloatChunk b[4] = {right[0], right[width / 2], right[width], right[3 * width / 2]};
        TREFOIL_UNROLL
        for (int n = 0; n < 16; ++n)
          tile[n % 2][n / 2] = mad(b[n / 4].values[n / 2 % 2], a[n % 2], tile[n % 2][n / 2]);
      }
    }
    TREFOIL_UNROLL
    for (int n = 0; n < 16; ++n) {
      if (column_of(n / 2) < e.m.size) entries(n % 2, n / 2) = tile[n % 2][n / 2];
    }
  }

  Elimination e;  // with `panels` more to read after its pivot rows
  Divisor strips, own_pairs;
  int first_pair;
};

// Two rows of a matrix, whose columns lie `stride` chunks apart, times the members on one site.
template <int Width>
TREFOIL_INLINE std::array<FloatChunk, Width> two_rows_times(const FloatChunk* entries, std::size_t stride,
                                                            const FloatChunk* site, int vectors) {
  constexpr int in_flight = 4;  // pairs of columns
  std::array<FloatChunk, Width> sums{};
  for (int done = 0; done < vectors; done += in_flight) {
    FloatChunk columns[2 * in_flight];
    TREFOIL_UNROLL
    for (int j = 0; j < 2 * in_flight; ++j) columns[j] = load_once(entries + (2 * done + j) * stride);
    TREFOIL_UNROLL
    for (int n = 0; n < in_flight * Width; ++n) {
      const int j = n / Width;
      FloatChunk& sum = sums[n % Width];
      const FloatChunk v = site[n % Width * vectors + done + j];
      sum = mad(v.values[1], columns[2 * j + 1], mad(v.values[0], columns[2 * j], sum));
    }
  }
  return sums;
}

}  // namespace trefoil::multigrid
