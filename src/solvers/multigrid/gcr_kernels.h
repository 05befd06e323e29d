// Vector work on several fields at once. All have the shape of one VectorRows, and an item is a row of it.
#pragma once

#include "device/launch.h"
#include "solvers/multigrid/rows.h"

namespace trefoil {

// others[i]^+ x
struct Overlaps {
  static constexpr int width = 4;
  static std::string name() { return "GCR overlaps"; }
  Cost cost() const { return {16.0 * x.chunks * (width + 1), 16.0 * x.chunks * width}; }

  TREFOIL_INLINE Terms<2 * width> operator()(int item) const {
    ComplexFloat totals[width] = {};
    for (int c = 0; c < x.chunks; ++c) {
      const auto place = &x(item, c) - x.data;
      const Chunk<ComplexFloat> own = x.data[place];
      TREFOIL_UNROLL
      for (int i = 0; i < width; ++i) {
        const Chunk<ComplexFloat> other = others[i][place];
        totals[i] =
            mad(conj(other.values[1]), own.values[1], mad(conj(other.values[0]), own.values[0], totals[i]));
      }
    }
    Terms<2 * width> terms;
    TREFOIL_UNROLL
    for (int i = 0; i < 2 * width; ++i) terms[i] = i % 2 == 0 ? totals[i / 2].re : totals[i / 2].im;
    return terms;
  }

  VectorRows x;
  std::array<const Chunk<ComplexFloat>*, width> others;
};

// out = sum of factors[i] * fields[i], with its squared norm. `out` may be among the fields.
struct LinearCombination {
  static constexpr int width = 32;
  static std::string name() { return "GCR combination"; }
  Cost cost() const { return {16.0 * out.chunks * (count + 1), 16.0 * out.chunks * count}; }

  TREFOIL_INLINE Terms<1> operator()(int item) const {
    float norm2 = 0;
    for (int c = 0; c < out.chunks; ++c) {
      const auto place = &out(item, c) - out.data;
      Chunk<ComplexFloat> sum{};
      for (int i = 0; i < count; ++i) {
        const Chunk<ComplexFloat> term = fields[i][place];
        sum = {
            {mad(factors[i], term.values[0], sum.values[0]), mad(factors[i], term.values[1], sum.values[1])}};
      }
      out.data[place] = sum;
      norm2 += abs2(sum.values[0]) + abs2(sum.values[1]);
    }
    return {norm2};
  }

  VectorRows out;
  int count;
  std::array<const Chunk<ComplexFloat>*, width> fields;
  std::array<ComplexFloat, width> factors;
};

}  // namespace trefoil
