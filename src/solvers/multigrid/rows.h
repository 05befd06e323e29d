// A view that serves the fields of all multigrid levels: each site has a row of 16-byte chunks.
#pragma once

#include "lattice/spinor.h"

namespace trefoil {

using ComplexFloat = Complex<float>;

template <class T>
struct Rows {
  Chunk<T>* data = nullptr;
  int chunks = 0;
  int first = 0;  // it holds the sites first .. first + count - 1
  int count = 0;
  int tile_bits = 0;  // 2^tile_bits sites are interleaved, as in tiles.h

  template <class Other>
  Rows<Other> as() const {
    return {reinterpret_cast<Chunk<Other>*>(data), chunks, first, count, tile_bits};
  }

  TREFOIL_INLINE bool holds(int site) const { return site >= first && site < first + count; }

  TREFOIL_INLINE Chunk<T>& operator()(int site, int chunk) const {
    const auto s = static_cast<unsigned>(site - first);
    return data[((std::size_t{s >> tile_bits} * chunks + chunk) << tile_bits) +
                (s & ((1U << tile_bits) - 1))];
  }
};

// Single precision. The first half of a row is the upper chirality.
using VectorRows = Rows<ComplexFloat>;

inline VectorRows rows_of(Spinor& field, int first = 0) {
  static_assert(tile_sites == 1 << 5);
  return {writable(field.write<Precision::single>().tiles).data, 6, first, field.items(), 5};
}

}  // namespace trefoil
