#pragma once

#include "device/launch.h"
#include "solvers/multigrid/coarse_operator.h"
#include "solvers/multigrid/matrix_kernels.h"

namespace trefoil::multigrid {

// out = source + factor (H in - i twist gamma_5 own), on the sites of one parity. An item is (site, row), and
// has the loads of all eight hops in flight. In a wide batch it takes a row of each chirality, so that each
// entry of a vector serves twice.
template <int Width>
struct CoarseHop {
  static constexpr int rows_of_item = Width > 2 ? 2 : 1;
  static constexpr int registers = Width > 2 ? 168 : 128;
  static std::string name() { return "coarse hop, width " + std::to_string(Width); }
  Cost cost() const {
    return {4.0 * face_count * links.size * rows_of_item,
            8.0 * face_count * links.size * rows_of_item * Width};
  }

  TREFOIL_INLINE void operator()(int item) const {
    const int half = links.size / 2;
    const int first_row = by_rows.split(item);
    const int site = first + item;
    const FloatChunk* vectors[face_count];
    TREFOIL_UNROLL
    for (int face = 0; face < face_count; ++face)
      vectors[face] = in.row(neighbours[face_count * site + face]);
    const Chunk<FixedPair>* entries = links.matrix(0, site) + first_row;
    const auto face_stride = links.matrix(1, 0) - links.data;
    ComplexFloat sums[rows_of_item][Width][2] = {};
    for (int group = 0; group < links.size / 4; ++group, entries += links.size) {
      Chunk<FixedPair> loaded[face_count][rows_of_item];
      TREFOIL_UNROLL
      for (int n = 0; n < face_count * rows_of_item; ++n)
        loaded[n / rows_of_item][n % rows_of_item] =
            load_once(entries + n / rows_of_item * face_stride + n % rows_of_item * half);
      TREFOIL_UNROLL_ON_GPU
      for (int face = 0; face < face_count; ++face) {
        TREFOIL_UNROLL
        for (int m = 0; m < Width; ++m) {
          const FloatChunk v[2] = {vectors[face][m * half + 2 * group],
                                   vectors[face][m * half + 2 * group + 1]};
          TREFOIL_UNROLL
          for (int n = 0; n < 4 * rows_of_item; ++n) {
            ComplexFloat& sum = sums[n / 4][m][n % 2];
            sum = mad(unpack(loaded[face][n / 4].values[n % 4]), v[n / 2 % 2].values[n % 2], sum);
          }
        }
      }
    }
    TREFOIL_UNROLL
    for (int n = 0; n < rows_of_item * Width; ++n) {
      const int m = n % Width;
      const int row = first_row + n / Width * half;
      const std::size_t place = (static_cast<std::size_t>(site) * Width + m) * links.size + row;
      ComplexFloat value = links.unit() * (sums[n / Width][m][0] + sums[n / Width][m][1]);
      if (own != nullptr) value = mad(row < half ? -twists[m] : twists[m], times_i(own[place]), value);
      out[place] = mad(factor, value, source != nullptr ? source[place] : ComplexFloat{});
    }
  }

  ComplexFloat* out;
  const ComplexFloat* source;
  const ComplexFloat* own;
  GhostedRows<ComplexFloat> in;
  CoarseLinks links;
  const int* neighbours;
  Divisor by_rows;
  int first;
  float factor;
  Twists twists;
};

// out = factor M in + keep out, with a matrix M on each site of one parity. An item is (site, two rows).
// Where `image` is given, it is set to residual + i twist gamma_5 (the change of `out`).
template <int Width>
struct MultiplySites {
  static std::string name() { return "coarse diagonal, width " + std::to_string(Width); }
  Cost cost() const { return {16.0 * matrices.size, 16.0 * matrices.size * Width}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int vectors = matrices.vectors;
    const int pair = by_pairs.split(item);
    const int site = first + item;
    const std::size_t start = static_cast<std::size_t>(site) * Width * vectors;
    const auto products = two_rows_times<Width>(
        reinterpret_cast<const FloatChunk*>(&matrices(site, 2 * pair, 0)), vectors, in + start, vectors);
    TREFOIL_UNROLL
    for (int m = 0; m < Width; ++m) {
      const std::size_t place = start + m * vectors + pair;
      const FloatChunk old = keep != 0 || image != nullptr ? out[place] : FloatChunk{};
      const FloatChunk result{{mad(keep, old.values[0], factor * products[m].values[0]),
                               mad(keep, old.values[1], factor * products[m].values[1])}};
      out[place] = result;
      if (image == nullptr) continue;
      const FloatChunk change{{result.values[0] - old.values[0], result.values[1] - old.values[1]}};
      image[place] = mad({0, 2 * pair < vectors ? twists[m] : -twists[m]}, change, residual[place]);
    }
  }

  FloatChunk* out;
  const FloatChunk* in;
  Matrices matrices;
  Divisor by_pairs;
  int first;
  float factor;
  float keep;
  FloatChunk* image;
  const FloatChunk* residual;
  Twists twists;
};

// The hop backward from a site is gamma_5 (the hop forward to it)^+ gamma_5. An item is a chunk.
struct ReflectLinks {
  static std::string name() { return "coarse links backward"; }
  static Cost cost() { return {.bytes = 32}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int place = item % links.chunks();
    const int site = item / links.chunks();
    const int row = place % links.size;
    const Chunk<FixedPair>* source = forward.row(neighbours[face_count * site + face]) + row / 4 * links.size;
    Chunk<FixedPair> result;
    TREFOIL_UNROLL
    for (int j = 0; j < 4; ++j) {
      const int column = place / links.size * 4 + j;
      const float sign = (2 * row < links.size) == (2 * column < links.size) ? 1 : -1;
      result.values[j] = pack(conj(unpack(source[column].values[row % 4])), sign / fixed_point_range);
    }
    links.matrix(face, site)[place] = result;
  }

  CoarseLinks links;
  GhostedRows<FixedPair> forward;
  const int* neighbours;
  int face;
};

}  // namespace trefoil::multigrid
