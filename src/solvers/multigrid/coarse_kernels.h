#pragma once

#include "device/launch.h"
#include "solvers/multigrid/coarse_operator.h"

namespace trefoil::multigrid {

// out = source + factor H in. An item is (site, row), and has the loads of all eight hops in flight.
struct CoarseHop {
  static constexpr int registers = 128;
  static std::string name() { return "coarse hop"; }
  Cost cost() const { return {4.0 * face_count * links.size, 8.0 * face_count * links.size}; }

  TREFOIL_INLINE void operator()(int item) const {
    int site = item;
    const int row = rows.split(site);
    site += first;
    const Chunk<ComplexFloat>* vectors[face_count];
    TREFOIL_UNROLL
    for (int face = 0; face < face_count; ++face)
      vectors[face] = in.row(neighbours[face_count * site + face]);
    const Chunk<FixedPair>* entries = links.matrix(0, site) + row;
    const auto face_stride = links.matrix(1, 0) - links.data;
    ComplexFloat sum[4] = {};
    for (int group = 0; group < links.size / 4; ++group, entries += links.size) {
      Chunk<FixedPair> loaded[face_count];
      TREFOIL_UNROLL
      for (int face = 0; face < face_count; ++face) loaded[face] = load_once(entries + face * face_stride);
      TREFOIL_UNROLL
      for (int face = 0; face < face_count; ++face) {
        const Chunk<ComplexFloat> v[2] = {vectors[face][2 * group], vectors[face][2 * group + 1]};
        TREFOIL_UNROLL
        for (int j = 0; j < 4; ++j)
          sum[j] = mad(unpack(loaded[face].values[j]), v[j / 2].values[j % 2], sum[j]);
      }
    }
    out[item] = mad(factor * links.unit(), (sum[0] + sum[1]) + (sum[2] + sum[3]),
                    source != nullptr ? source[item] : ComplexFloat{});
  }

  ComplexFloat* out;
  const ComplexFloat* source;
  GhostedRows<ComplexFloat> in;
  CoarseLinks links;
  const int* neighbours;
  Divisor rows;
  int first;
  float factor;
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

// Adds this rank's rows of X - H to a matrix over the global lattice. An item is (site, column, row).
struct AssembleDense {
  static std::string name() { return "assemble coarsest matrix"; }
  static Cost cost() { return {184, 32}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = item % links.size;
    const int column = item / links.size % links.size;
    const int site = item / links.size / links.size;
    const int* places = global_sites + (face_count + 1) * site;
    for (int face = 0; face <= face_count; ++face) {
      dense(0, places[face_count] * links.size + row, places[face] * links.size + column) +=
          face == face_count ? diagonal(site, row, column)
                             : -links.unit() * unpack(links(face, site, row, column));
    }
  }

  Matrices dense, diagonal;
  CoarseLinks links;
  const int* global_sites;  // [site][the neighbour across each face, then itself]
};

}  // namespace trefoil::multigrid
