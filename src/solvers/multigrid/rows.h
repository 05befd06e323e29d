// Views that serve the fields of all multigrid levels: each site has a row of 16-byte chunks.
#pragma once

#include "lattice/spinor.h"

namespace trefoil::multigrid {

using ComplexFloat = Complex<float>;
using FloatChunk = Chunk<ComplexFloat>;

using trefoil::mad;

// a b + c
TREFOIL_INLINE FloatChunk mad(ComplexFloat a, FloatChunk b, FloatChunk c) {
  return {{mad(a, b.values[0], c.values[0]), mad(a, b.values[1], c.values[1])}};
}

// The systems that go through the coarse levels together, and so share one reading of each matrix. They are
// the members of a batch, and their number is its width. With four, arithmetic takes as long as the reading.
constexpr int widest_batch = 4;

// Calls f.template operator()<Width>() for the width given at run time.
template <class F>
void with_width(int width, const F& f) {
  for_each_constant<widest_batch + 1, 1>([&](auto constant) {
    if (width == constant()) f.template operator()<constant()>();
  });
}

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

  TREFOIL_INLINE std::size_t place(int site, int chunk) const {
    const auto s = static_cast<unsigned>(site - first);
    return ((std::size_t{s >> tile_bits} * chunks + chunk) << tile_bits) + (s & ((1U << tile_bits) - 1));
  }
  TREFOIL_INLINE Chunk<T>& operator()(int site, int chunk) const { return data[place(site, chunk)]; }
};

// Single precision. A vector's row has its upper chirality first. On a coarse level, a site's row holds those
// of all members of a batch, one after the other.
using VectorRows = Rows<ComplexFloat>;

constexpr int fine_chunks = SpinorView<Precision::single>::Storage::chunks;

// The fine level numbers its odd sites after its even ones.
inline VectorRows rows_of(Spinor& field) {
  static_assert(tile_sites == 1 << 5);
  return {writable(field.write<Precision::single>().tiles).data, fine_chunks,
          field.parity() == Parity::odd ? field.items() : 0, field.items(), 5};
}

// Vectors of one shape, whether each is a field of its own or they share their rows.
struct Members {
  VectorRows shape{};
  int width = 0;
  std::array<FloatChunk*, widest_batch> data{};

  Members() = default;
  Members(const VectorRows& one) { add(one); }  // NOLINT(google-explicit-constructor)
  // `count` of the members of a coarse batch, from `first` on. Each has so many chunks on a site.
  Members(const VectorRows& batch, int chunks, int first, int count) : shape(batch), width(count) {
    for (int i = 0; i < count; ++i) data[i] = batch.data + static_cast<std::size_t>(first + i) * chunks;
  }
  Members(const VectorRows& batch, int chunks) : Members(batch, chunks, 0, batch.chunks / chunks) {}

  VectorRows member(int m) const {
    VectorRows one = shape;
    one.data = data[m];
    return one;
  }

  void add(const VectorRows& one) {
    shape = one;
    data[width++] = one.data;
  }
};

}  // namespace trefoil::multigrid
