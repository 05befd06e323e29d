// Restriction and prolongation. Neighbouring items read neighbouring chunks of P, which is the bulk of the
// data.
#pragma once

#include "device/launch.h"
#include "solvers/multigrid/transfer.h"

namespace trefoil::multigrid {

// The share of one part of an aggregate in P^+ fine, or else in the squared norm of `fine`.
// An item is (aggregate, part, pair of vectors, chunk).
template <bool Norms>
struct SumOverPart {
  static constexpr int batch = 4;
  static std::string name() { return Norms ? "aggregate norms" : "restrict"; }
  Cost cost() const { return {16.0 * (part_size + 1), 32.0 * part_size}; }

  TREFOIL_INLINE void operator()(int item) const {
    int aggregate = item;
    const int chunk = chunks.split(aggregate);
    const int pair = pairs.split(aggregate);
    const int part = parts.split(aggregate);
    const VectorRows field = part < parts_per_parity ? fine.odd : fine.even;
    const int* sites = sites_of_parts + (2 * aggregate * parts_per_parity + part) * part_size;
    Chunk<ComplexFloat> sum{};
    if (field.count > 0) {
      for (int done = 0; done < part_size; done += batch) {
        TREFOIL_UNROLL
        for (int i = 0; i < batch; ++i) {
          // A branch around the padding would make each load wait for the last.
          const int site = sites[done + i];
          const Chunk<ComplexFloat> next = added(sum, field, site < 0 ? field.first : site, pair, chunk);
          if (site >= 0) sum = next;
        }
      }
    }
    partial_sums[item] = sum;
  }

  BothParities fine;
  BasisRows basis;
  const int* sites_of_parts;
  Divisor chunks, pairs, parts;
  int parts_per_parity;
  int part_size;
  Chunk<ComplexFloat>* partial_sums;

 private:
  TREFOIL_INLINE Chunk<ComplexFloat> added(Chunk<ComplexFloat> sum, const VectorRows& field, int site,
                                           int pair, int chunk) const {
    const Chunk<ComplexFloat> v = field(site, chunk);
    if constexpr (Norms) {
      sum.values[0].re += abs2(v.values[0]) + abs2(v.values[1]);
    } else {
      const Chunk<FixedPair> p =
          load_once(basis.data + static_cast<std::size_t>(site) * basis.chunks + pair * field.chunks + chunk);
      TREFOIL_UNROLL
      for (int i = 0; i < 4; ++i)
        sum.values[i / 2] = mad(conj(unpack(p.values[i])), v.values[i % 2], sum.values[i / 2]);
    }
    return sum;
  }
};

// Adds up the results of SumOverPart. An item is (aggregate, chirality, pair of vectors).
struct SumOfParts {
  static std::string name() { return "restrict, sum of parts"; }
  Cost cost() const { return {8.0 * parts * chunks, 2.0 * parts * chunks}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int pair = item % pairs;
    const int chirality = item / pairs % 2;
    const int aggregate = item / pairs / 2;
    const int half = chunks / 2;
    const Divisor by_half = half_row;
    Chunk<ComplexFloat> sum{};
    for (int i = 0; i < parts * half; ++i) {
      int part = i;
      const int chunk = chirality * half + by_half.split(part);
      const Chunk<ComplexFloat> term =
          partial_sums[((aggregate * parts + part) * pairs + pair) * chunks + chunk];
      sum = {{sum.values[0] + term.values[0], sum.values[1] + term.values[1]}};
    }
    coarse(aggregate,
           chirality * (coarse.chunks / 2) + pair) = {{factor * sum.values[0], factor * sum.values[1]}};
  }

  VectorRows coarse;
  const Chunk<ComplexFloat>* partial_sums;
  int chunks, pairs, parts;
  Divisor half_row;
  float factor;
};

// fine = P coarse, or fine -= P coarse. An item is a chunk of `fine`.
struct Prolong {
  static std::string name() { return "prolong"; }
  Cost cost() const { return {16.0 * (pairs + 1), 32.0 * pairs}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int chunk = chunks.split(item);
    const int site = fine.first + item;
    const Chunk<FixedPair>* columns = &basis(site, chunk);
    const Chunk<ComplexFloat>* factors =
        &coarse(aggregate_of[site], 2 * chunk < fine.chunks ? 0 : coarse.chunks / 2);
    ComplexFloat sum[2] = {};
    for (int pair = 0; pair < pairs; ++pair) {
      const Chunk<FixedPair> p = load_once(columns + pair * fine.chunks);
      const Chunk<ComplexFloat> factor = factors[pair];
      TREFOIL_UNROLL
      for (int i = 0; i < 4; ++i) sum[i % 2] = mad(unpack(p.values[i]), factor.values[i / 2], sum[i % 2]);
    }
    Chunk<ComplexFloat>& target = fine(site, chunk);
    const Chunk<ComplexFloat> old = subtract ? target : Chunk<ComplexFloat>{};
    const float unit = subtract ? -basis_unit : basis_unit;
    target = {{mad(unit, sum[0], old.values[0]), mad(unit, sum[1], old.values[1])}};
  }

  VectorRows fine, coarse;
  BasisRows basis;
  const int* aggregate_of;
  Divisor chunks;
  int pairs;
  bool subtract;
};

// Stores `fine`, normalised on each chirality of each aggregate, as a column of P. An item is a chunk of it.
struct StoreColumn {
  static std::string name() { return "store null vector"; }
  static Cost cost() { return {24, 8}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int chunk = chunks.split(item);
    const int site = fine.first + item;
    const float norm2 =
        norms2(aggregate_of[site], 2 * chunk < fine.chunks ? 0 : norms2.chunks / 2).values[0].re;
    const float inverse_norm = norm2 > 0 ? 1 / std::sqrt(norm2) : 0;
    const Chunk<ComplexFloat> v = fine(site, chunk);
    Chunk<FixedPair>& target = basis(site, column / 2 * fine.chunks + chunk);
    // Until the second of a pair is set, it is zero.
    Chunk<FixedPair> both = column % 2 == 0 ? Chunk<FixedPair>{} : target;
    TREFOIL_UNROLL
    for (int i = 0; i < 4; ++i) {
      if (i / 2 == column % 2) both.values[i] = pack(v.values[i % 2], inverse_norm);
    }
    target = both;
  }

  VectorRows fine, norms2;
  BasisRows basis;
  const int* aggregate_of;
  Divisor chunks;
  int column;
};

}  // namespace trefoil::multigrid
