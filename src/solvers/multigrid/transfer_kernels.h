// Restriction and prolongation. Neighbouring items read neighbouring chunks of P, which is the bulk of the
// data.
#pragma once

#include "device/launch.h"
#include "solvers/multigrid/transfer.h"

namespace trefoil::multigrid {

constexpr int sites_in_flight = 4;  // whose loads a thread starts together

// The share of one part of an aggregate in P^+ fine, or else in the squared norm of `fine`.
// An item is (aggregate, part, pair of vectors, chunk).
template <int Width, bool Norms>
struct SumOverPart {
  using Partial = std::array<FloatChunk, Width>;
  static std::string name() { return Norms ? "aggregate norms" : "restrict, width " + std::to_string(Width); }
  Cost cost() const { return {16.0 * (part_size + Width), 32.0 * part_size * Width}; }

  TREFOIL_INLINE void operator()(int item) const {
    int aggregate = item;
    const int chunk = by_chunks.split(aggregate);
    const int pair = pairs.split(aggregate);
    const int part = parts.split(aggregate);
    const Members& field = part < parts_per_parity ? fine.odd : fine.even;
    const int* sites = sites_of_parts + (2 * aggregate * parts_per_parity + part) * part_size;
    Partial sums{};
    if (field.shape.count > 0) {
      for (int done = 0; done < part_size; done += sites_in_flight) {
        TREFOIL_UNROLL
        for (int i = 0; i < sites_in_flight; ++i) {
          // A branch around the padding would make each load wait for the last.
          const int site = sites[done + i];
          const Partial next = added(sums, field, site < 0 ? field.shape.first : site, pair, chunk);
          if (site >= 0) sums = next;
        }
      }
    }
    TREFOIL_UNROLL
    for (int m = 0; m < Width; ++m) partial_sums[static_cast<std::size_t>(m) * items + item] = sums[m];
  }

  BothParities fine;
  BasisRows basis;
  const int* sites_of_parts;
  int chunks;
  Divisor by_chunks, pairs, parts;
  int parts_per_parity;
  int part_size;
  int items;
  FloatChunk* partial_sums;  // [member][item]

 private:
  TREFOIL_INLINE Partial added(Partial sums, const Members& field, int site, int pair, int chunk) const {
    const std::size_t place = field.shape.place(site, chunk);
    if constexpr (Norms) {
      const FloatChunk v = field.data[0][place];
      sums[0].values[0].re += abs2(v.values[0]) + abs2(v.values[1]);
    } else {
      const Chunk<FixedPair> p = load_once(
          basis.data + static_cast<std::size_t>(site - basis.first) * basis.chunks + pair * chunks + chunk);
      TREFOIL_UNROLL
      for (int m = 0; m < Width; ++m) {
        const FloatChunk v = field.data[m][place];
        TREFOIL_UNROLL
        for (int i = 0; i < 4; ++i)
          sums[m].values[i / 2] = mad(conj(unpack(p.values[i])), v.values[i % 2], sums[m].values[i / 2]);
      }
    }
    return sums;
  }
};

// Adds up the results of SumOverPart. An item is (member, aggregate, chirality, pair of vectors).
struct SumOfParts {
  static std::string name() { return "restrict, sum of parts"; }
  Cost cost() const { return {8.0 * parts * chunks, 2.0 * parts * chunks}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int pair = item % pairs;
    const int chirality = item / pairs % 2;
    const int aggregate = item / pairs / 2 % coarse.shape.count;
    const int member = item / pairs / 2 / coarse.shape.count;
    const FloatChunk* terms = partial_sums + static_cast<std::size_t>(member) * member_stride;
    const int half = chunks / 2;
    const Divisor by_half = half_row;
    FloatChunk sum{};
    for (int i = 0; i < parts * half; ++i) {
      int part = i;
      const int chunk = chirality * half + by_half.split(part);
      const FloatChunk term = terms[((aggregate * parts + part) * pairs + pair) * chunks + chunk];
      sum = {{sum.values[0] + term.values[0], sum.values[1] + term.values[1]}};
    }
    const int chunk = chirality * (vectors / 2) + pair;
    coarse.data[member][coarse.shape.place(aggregate, chunk)] = {
        {factor * sum.values[0], factor * sum.values[1]}};
    if (total.width == 0) return;
    FloatChunk& so_far = total.data[member][total.shape.place(aggregate, chunk)];
    so_far = mad({factor, 0}, sum, so_far);
  }

  Members coarse;
  Members total;  // gains the result too, if it has members
  const FloatChunk* partial_sums;
  int chunks, pairs, parts, vectors, member_stride;
  Divisor half_row;
  float factor;
};

// fine = P coarse, or fine -= P coarse. An item is a chunk of `fine`.
template <int Width>
struct Prolong {
  static std::string name() { return "prolong, width " + std::to_string(Width); }
  Cost cost() const { return {16.0 * (pairs + Width), 32.0 * pairs * Width}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int chunk = by_chunks.split(item);
    const int site = fine.shape.first + item;
    const Chunk<FixedPair>* columns = &basis(site, chunk);
    const std::size_t first_factor =
        coarse.shape.place(aggregate_of[site], 2 * chunk < chunks ? 0 : vectors / 2);
    ComplexFloat sums[Width][2] = {};
    for (int pair = 0; pair < pairs; ++pair) {
      const Chunk<FixedPair> p = load_once(columns + pair * chunks);
      TREFOIL_UNROLL
      for (int m = 0; m < Width; ++m) {
        const FloatChunk factor = coarse.data[m][first_factor + pair];
        TREFOIL_UNROLL
        for (int i = 0; i < 4; ++i)
          sums[m][i % 2] = mad(unpack(p.values[i]), factor.values[i / 2], sums[m][i % 2]);
      }
    }
    const float unit = subtract ? -basis_unit : basis_unit;
    TREFOIL_UNROLL
    for (int m = 0; m < Width; ++m) {
      FloatChunk& target = fine.data[m][fine.shape.place(site, chunk)];
      const FloatChunk old = subtract ? target : FloatChunk{};
      target = {{mad(unit, sums[m][0], old.values[0]), mad(unit, sums[m][1], old.values[1])}};
    }
  }

  Members fine, coarse;
  BasisRows basis;
  const int* aggregate_of;
  int chunks;
  Divisor by_chunks;
  int pairs, vectors;
  bool subtract;
};

// Stores `fine`, normalised on each chirality of each aggregate, as a column of P. An item is a chunk of it.
struct StoreColumn {
  static std::string name() { return "store null vector"; }
  static Cost cost() { return {24, 8}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int chunk = by_chunks.split(item);
    const int site = fine.shape.first + item;
    const float norm2 = norms2(aggregate_of[site], 2 * chunk < chunks ? 0 : norms2.chunks / 2).values[0].re;
    const float inverse_norm = norm2 > 0 ? 1 / std::sqrt(norm2) : 0;
    const Chunk<ComplexFloat> v = fine.data[0][fine.shape.place(site, chunk)];
    Chunk<FixedPair>& target = basis(site, column / 2 * chunks + chunk);
    // Until the second of a pair is set, it is zero.
    Chunk<FixedPair> both = column % 2 == 0 ? Chunk<FixedPair>{} : target;
    TREFOIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i / 2 == column % 2) both.values[i] = pack(v.values[i % 2], inverse_norm);
    }
    target = both;
  }

  Members fine;
  VectorRows norms2;
  BasisRows basis;
  const int* aggregate_of;
  int chunks;
  Divisor by_chunks;
  int column;
};

}  // namespace trefoil::multigrid
