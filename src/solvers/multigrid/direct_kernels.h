// The kernels of DirectSolver. Its grid is the whole coarsest lattice, so half of its sites are odd.
#pragma once

#include "solvers/multigrid/coarse_operator.h"
#include "solvers/multigrid/matrix_kernels.h"

namespace trefoil::multigrid {

// Row i of `out` = row sources[i] of `in`. An item is a chunk.
struct PickRows {
  static std::string name() { return "coarsest level, reorder"; }
  static Cost cost() { return {.bytes = 32}; }

  TREFOIL_INLINE void operator()(int item) const {
    out[item] = in[static_cast<std::size_t>(sources[item / chunks]) * chunks + item % chunks];
  }

  FloatChunk* out;
  const FloatChunk* in;
  const int* sources;
  int chunks;
};

// A_e^-1 H for each hop of each even site. An item is (site, face, column, row).
struct DivideEvenHops {
  static std::string name() { return "coarsest Schur complement"; }
  Cost cost() const { return {16, 8.0 * links.size}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = item % links.size;
    const int column = item / links.size % links.size;
    const int hop = item / links.size / links.size;
    ComplexFloat sum{};
    for (int k = 0; k < links.size; ++k)
      sum = mad(inverse(hop / face_count, row, k),
                unpack(links(hop % face_count, hop / face_count, k, column)), sum);
    divided.data[item] = links.unit() * sum;
  }

  Matrices divided, inverse;
  CoarseLinks links;
};

// Adds A_o - H A_e^-1 H to `dense`. An item is (odd site, column, row), and owns that entry of every block in
// the site's rows.
struct AssembleSchur {
  static std::string name() { return "coarsest Schur complement"; }
  Cost cost() const { return {16.0 * face_count * face_count, 8.0 * face_count * face_count * links.size}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int size = links.size;
    const int row = item % size;
    const int column = item / size % size;
    const int first_odd = links.volume / 2;
    const int site = first_odd + item / size / size;
    const auto entry = [&](int to) -> ComplexFloat& {
      return dense(0, (site - first_odd) * size + row, (to - first_odd) * size + column);
    };
    entry(site) +=
        diagonal(site, row, column) + ComplexFloat{0, row == column ? twist * dense.gamma5(row) : 0};
    for (int face = 0; face < face_count; ++face) {
      const int even = neighbours[face_count * site + face];
      ComplexFloat sums[face_count] = {};
      for (int k = 0; k < size; ++k) {
        const ComplexFloat link = unpack(links(face, site, row, k));
        TREFOIL_UNROLL
        for (int next = 0; next < face_count; ++next)
          sums[next] = mad(link, divided(face_count * even + next, k, column), sums[next]);
      }
      TREFOIL_UNROLL
      for (int next = 0; next < face_count; ++next)
        entry(neighbours[face_count * even + next]) -= links.unit() * sums[next];
    }
  }

  Matrices dense, diagonal, divided;
  CoarseLinks links;
  const int* neighbours;
  float twist;
};

// The share of one site's columns in the product of the inverse with a batch.
// An item is (site of the columns, needed site, two rows).
template <int Width>
struct PartialProducts {
  static std::string name() { return "coarsest solve, width " + std::to_string(Width); }
  Cost cost() const { return {32.0 * inverse.vectors + 16 * Width, 32.0 * inverse.vectors * Width}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int vectors = inverse.vectors;
    const int pair = by_pairs.split(item);
    const std::size_t start = static_cast<std::size_t>(item) * Width * vectors + pair;
    const int site = needed[by_needed.split(item)];
    const auto* entries =
        reinterpret_cast<const FloatChunk*>(&inverse(0, 2 * (site * vectors + pair), 2 * vectors * item));
    const auto sums =
        two_rows_times<Width>(entries, inverse.size / 2, odd_source + item * Width * vectors, vectors);
    TREFOIL_UNROLL
    for (int m = 0; m < Width; ++m) products[start + m * vectors] = sums[m];
  }

  FloatChunk* products;  // [site of the columns][needed site][member][two rows]
  const FloatChunk* odd_source;
  Matrices inverse;
  const int* needed;  // counted among the odd sites
  Divisor by_pairs, by_needed;
};

// Adds those up. An item is a number of a needed site's row.
struct SumOfProducts {
  static constexpr int in_flight = 8;  // the number of parts is a multiple of it
  static std::string name() { return "coarsest solve, sum of parts"; }
  Cost cost() const { return {8.0 * parts, 2.0 * parts}; }

  TREFOIL_INLINE void operator()(int item) const {
    ComplexFloat sum{};
    for (int done = 0; done < parts; done += in_flight) {
      TREFOIL_UNROLL
      for (int part = 0; part < in_flight; ++part)
        sum += products[static_cast<std::size_t>(done + part) * items + item];
    }
    odd_solution[needed[item / row_length] * row_length + item % row_length] = sum;
  }

  ComplexFloat* odd_solution;
  const ComplexFloat* products;
  const int* needed;
  int row_length, items, parts;
};

}  // namespace trefoil::multigrid
