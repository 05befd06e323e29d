// The product P^+ D P, one term of D at a time: the diagonal, or the forward hop along a direction.
//
// A hop that leaves an aggregate makes a coarse link. The others and half of the diagonal add up to a matrix
// B, and X = B + gamma_5 B^+ gamma_5 then holds the backward hops too. One item owns an entry, so nothing is
// atomic.
#pragma once

#include "dirac/clover.h"
#include "dirac/hopping.h"
#include "solvers/multigrid/coarse_operator.h"

namespace trefoil::multigrid {

constexpr int diagonal_term = 4;

struct GalerkinTarget {
  Aggregates aggregates;
  Matrices inner;  // B
  CoarseLinks links;

  // Calls f(site) for the sites of an aggregate whose term leaves it, or for the others.
  template <class F>
  TREFOIL_INLINE void for_sites(int aggregate, int term, bool leaving, const F& f) const {
    int layer = 1;
    for (int mu = 0; mu < term; ++mu) layer *= aggregates.block[mu];
    const int period = term == diagonal_term ? layer : layer * aggregates.block[term];
    const int staying = term == diagonal_term ? period : period - layer;
    const int* sites = aggregates.members + aggregate * aggregates.size;
    const int begin = leaving ? staying : 0;
    const int end = leaving ? period : staying;
    for (int start = 0; start < aggregates.size; start += period) {
      TREFOIL_NO_UNROLL
      for (int i = begin; i < end; ++i) f(sites[start + i]);
    }
  }

  // `value` is an entry of P^+ H P, or of P^+ A P for the diagonal.
  TREFOIL_INLINE void put(int aggregate, int term, bool leaving, int row, int column,
                          ComplexFloat value) const {
    if (leaving) {
      links(2 * term + 1, aggregate, row, column) = pack(value, 1 / links.bound);
    } else {
      ComplexFloat& entry = inner(aggregate, row, column);
      entry = mad(term == diagonal_term ? 0.5F : -1.0F, value, entry);
    }
  }
};

// An item is a tile of four vectors by two, with both chiralities of each: 32 entries, which stay in
// registers. A hop is (1, C)^+ U (1, C), so an entry gains six products from a site. The items of a warp
// share their sites.
template <int Term>
struct CoarsenFine {
  using Half = HalfSpinor<float>;
  using Pair = std::array<Half, 4>;                            // [vector][chirality]
  using Quarter = std::array<std::array<ComplexFloat, 4>, 4>;  // of two Pairs
  static constexpr int face = 2 * Term + 1;
  static std::string name() { return Term == diagonal_term ? "coarsen clover term" : "coarsen fine hop"; }
  Cost cost() const { return {32.0 * target.aggregates.size, 2112.0 * target.aggregates.size}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int first_column = 2 * column_tiles.split(item);
    const int first_row = 4 * row_tiles.split(item);
    constexpr int passes = Term == diagonal_term ? 1 : 2;
    TREFOIL_NO_UNROLL
    for (int leaving = 0; leaving < passes; ++leaving) {
      Quarter tile[2] = {};
      target.for_sites(item, Term, leaving != 0, [&](int site) {
        const Pair columns = applied(site, first_column / 2);
        TREFOIL_UNROLL
        for (int i = 0; i < 2; ++i)
          add_products(tile[i], projected(&basis.own(site, 0), first_row / 2 + i), columns);
      });
      const float unit = basis_unit * basis_unit * (Term == diagonal_term ? 1 : kappa);
      const int vectors = target.inner.vectors;
      TREFOIL_UNROLL
      for (int i = 0; i < 8; ++i) {
        TREFOIL_UNROLL
        for (int j = 0; j < 4; ++j) {
          target.put(item, Term, leaving != 0, i % 2 * vectors + first_row + i / 2,
                     j % 2 * vectors + first_column + j / 2, unit * tile[i / 4][i % 4][j]);
        }
      }
    }
  }

  GalerkinTarget target;
  GhostedRows<FixedPair> basis;
  const int* neighbours;
  int half_volume;
  std::array<HopLinks<Precision::single>, 2> links;
  std::array<SiteDiagonal<Precision::single>, 2> diagonal;
  float kappa;
  Divisor column_tiles, row_tiles;

 private:
  // For a hop, the lower chirality is multiplied by C.
  TREFOIL_SHARED static Pair projected(const Chunk<FixedPair>* row, int pair) {
    Chunk<FixedPair> chunks[6];
    TREFOIL_UNROLL
    for (int c = 0; c < 6; ++c) chunks[c] = row[6 * pair + c];
    const auto component = [&](int vector, int i) {
      return unpack(chunks[i / 2].values[2 * vector + i % 2]);
    };
    Pair result;
    TREFOIL_UNROLL
    for (int k = 0; k < 12; ++k) {
      const int vector = k / 6;
      const int i = k % 6;
      result[2 * vector][i] = component(vector, i);
      result[2 * vector + 1][i] =
          Term == diagonal_term
              ? component(vector, 6 + i)
              : times_power_of_i(power(face, i / 3), component(vector, 6 + 3 * partner(face, i / 3) + i % 3));
    }
    return result;
  }

  TREFOIL_INLINE Pair applied(int site, int pair) const {
    const int parity = site < half_volume ? 0 : 1;
    const int half_index = site - parity * half_volume;
    Pair result{};
    if constexpr (Term == diagonal_term) {
      const Pair own = projected(&basis.own(site, 0), pair);
      for_each_constant<2>([&](auto chirality) {
        const auto t = diagonal[parity].clover.load(half_index, chirality(), diagonal[0].clover_factor);
        TREFOIL_UNROLL
        for (int j = chirality(); j < 4; j += 2) add_product(result[j].data(), t, {1, 0}, own[j].data());
      });
    } else {
      const Pair ahead = projected(basis.row(neighbours[face_count * site + face]), pair);
      const auto u = links[parity].template load<face>(half_index);
      TREFOIL_UNROLL
      for (int j = 0; j < 4; ++j) result[j] = transport(u, ahead[j]);
    }
    return result;
  }

  TREFOIL_SHARED static Half transport(const ColourMatrix<float>& u, const Half& h) {
    Half result;
    TREFOIL_UNROLL
    for (int i = 0; i < 6; ++i) result[i] = transported(u, h, i);
    return result;
  }

  TREFOIL_SHARED static void add_products(Quarter& __restrict sum, const Pair& rows, const Pair& columns) {
    TREFOIL_UNROLL
    for (int entry = 0; entry < 16; ++entry) {
      const int i = entry / 4;
      const int j = entry % 4;
      if (Term == diagonal_term && i % 2 != j % 2) continue;
      TREFOIL_UNROLL
      for (int k = 0; k < 6; ++k) sum[i][j] = mad(conj(rows[i][k]), columns[j][k], sum[i][j]);
    }
  }
};

// Between coarse levels there are two passes. The first applies the term to P.
// An item is (site, chirality, pair of vectors, row); `product` is [site][column][row].
struct ApplyTermToBasis {
  static std::string name() { return "coarsen coarse term, first pass"; }
  Cost cost() const { return {24, 8.0 * links.size}; }

  TREFOIL_INLINE void operator()(int item) const {
    const int row = rows.split(item);
    const int pair = pairs.split(item);
    const int chirality = item % 2;
    const int site = item / 2;
    const int chunks = links.size / 2;
    const int face = 2 * term + 1;
    const Chunk<FixedPair>* columns =
        basis.row(term == diagonal_term ? site : neighbours[face_count * site + face]) + pair * chunks;
    ComplexFloat sum[2] = {};
    for (int c = chirality * chunks / 2; c < (chirality + 1) * chunks / 2; ++c) {
      const Chunk<FixedPair> p = columns[c];
      TREFOIL_UNROLL
      for (int k = 0; k < 2; ++k) {
        const ComplexFloat entry = term == diagonal_term ? diagonal(site, row, 2 * c + k)
                                                         : unpack(links(face, site, row, 2 * c + k));
        sum[0] = mad(entry, unpack(p.values[k]), sum[0]);
        sum[1] = mad(entry, unpack(p.values[2 + k]), sum[1]);
      }
    }
    const float unit = term == diagonal_term ? basis_unit : basis_unit * links.unit();
    const std::size_t column = static_cast<std::size_t>(item) * vectors + 2 * pair;
    product[column * links.size + row] = unit * sum[0];
    product[(column + 1) * links.size + row] = unit * sum[1];
  }

  ComplexFloat* product;
  GhostedRows<FixedPair> basis;
  CoarseLinks links;
  Matrices diagonal;
  const int* neighbours;
  int term;
  int vectors;
  Divisor rows, pairs;
};

// The second multiplies by P^+. An item is (aggregate, chirality, pair of vectors, column).
struct ProjectProduct {
  static std::string name() { return "coarsen coarse term, second pass"; }
  Cost cost() const {
    return {1.0 * chunks * target.aggregates.size, 16.0 * chunks * target.aggregates.size};
  }

  TREFOIL_INLINE void operator()(int item) const {
    const int pair = pairs.split(item);
    const int column = columns.split(item);
    const int chirality = item % 2;
    const int aggregate = item / 2;
    const int first = chirality * chunks / 2;
    for (int leaving = 0; leaving < (term == diagonal_term ? 1 : 2); ++leaving) {
      ComplexFloat sum[2] = {};
      target.for_sites(aggregate, term, leaving != 0, [&](int site) {
        const Chunk<FixedPair>* rows = &basis(site, pair * chunks + first);
        const Chunk<ComplexFloat>* applied =
            product + (static_cast<std::size_t>(site) * target.inner.size + column) * chunks + first;
        for (int c = 0; c < chunks / 2; ++c) {
          const Chunk<FixedPair> p = rows[c];
          const Chunk<ComplexFloat> v = applied[c];
          TREFOIL_UNROLL
          for (int i = 0; i < 4; ++i)
            sum[i / 2] = mad(conj(unpack(p.values[i])), v.values[i % 2], sum[i / 2]);
        }
      });
      TREFOIL_UNROLL
      for (int i = 0; i < 2; ++i) {
        target.put(aggregate, term, leaving != 0, chirality * target.inner.vectors + 2 * pair + i, column,
                   basis_unit * sum[i]);
      }
    }
  }

  GalerkinTarget target;
  BasisRows basis;
  const Chunk<ComplexFloat>* product;
  int term;
  int chunks;  // of a vector's row on the finer level
  Divisor pairs, columns;
};

}  // namespace trefoil::multigrid
