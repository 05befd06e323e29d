#pragma once

#include "lattice/linear_algebra_kernels.h"
#include "solvers/lanczos.h"

namespace trefoil {

// With w_j = n_j v_j the stored vectors, and d_j = |u_j|^2:
//   u_j = Q^+ w_j / n_j - (n_j / d_{j-1}) u_{j-1},    w_{j+1} = Q u_j - (d_j / n_j) w_j
// T has the diagonal d_j + n_j^2 / d_{j-1} and the off-diagonal n_{j+1}.
struct LanczosState {
  double diagonal[Lanczos::longest_ring];
  double off_diagonal[Lanczos::longest_ring];
  Weights u_weights;  // all weights are 0 once the Krylov space is exhausted
  Weights w_weights;
  double norm;
  double pivot;
  Weights prescribed[Lanczos::longest_ring][2];  // for u and w in each slot, where T is given
};

struct LanczosPivot {
  static constexpr int sums = 2;
  static std::string name() { return "Lanczos scalars"; }

  TREFOIL_INLINE void operator()(const Terms<2>& totals) const {
    const Weights last = state->u_weights;
    state->diagonal[slot] = totals[0] - last.y * state->norm;
    state->w_weights = {.result = 1, .y = -totals[0] * last.result};
    state->pivot = totals[0];
  }

  LanczosState* state;
  int slot;
};

struct LanczosNorm {
  static constexpr int sums = 2;
  static std::string name() { return "Lanczos scalars"; }

  TREFOIL_INLINE void operator()(const Terms<2>& totals) const {
    const double norm = std::sqrt(totals[0]);
    state->u_weights = norm > 0 ? Weights{.result = reciprocal(norm), .y = -norm * reciprocal(state->pivot)}
                                : Weights{.result = 0};
    state->norm = state->off_diagonal[slot] = norm;
  }

  LanczosState* state;
  int slot;
};

// A tile of spinors is six tiles of two complex numbers. An item is one such pair. P is the precision of the
// Lanczos vectors.
template <Precision P>
struct UpdateFollowers {
  using Real = RealOf<P>;
  using Pairs = Tiles<Complex<Real>, 2>;
  static constexpr int ring_size = Lanczos::ring_size(P);
  static constexpr int pairs_per_site = 6;
  static constexpr int most_followers = 10;
  static std::string name() { return kernel_name("shifted solutions", P); }
  Cost cost() const {
    const double directions = entries[0].p.data == nullptr ? 0 : count;
    return {SpinorView<P>::site_bytes / 6.0 * steps + 64.0 * count + 2 * Pairs::site_bytes * directions,
            steps * (12.0 * count + 8 * directions)};
  }

  struct Entry {
    Tiles<Complex<double>, 2> x;
    Pairs p;
    std::array<Real, ring_size> step, carry;
  };

  TREFOIL_INLINE void operator()(int item) const {
    const int site = item / (pairs_per_site * tile_sites) * tile_sites + item % tile_sites;
    if (site >= sites) return;
    std::array<std::array<Complex<Real>, 2>, ring_size> v{};
    TREFOIL_UNROLL
    for (int j = 0; j < ring_size; ++j) {
      if (j < steps) v[j] = vectors[j].load_pair(site, item / tile_sites % pairs_per_site, inverse_norms[j]);
    }
    TREFOIL_NO_UNROLL
    for (int i = 0; i < count; ++i) {
      const Entry& entry = entries[i];
      auto x = entry.x.load(item);
      std::array<Complex<Real>, 2> gain{};
      if (entry.p.data == nullptr) {
        TREFOIL_UNROLL
        for (int j = 0; j < ring_size; ++j)
          gain = {mad(entry.step[j], v[j][0], gain[0]), mad(entry.step[j], v[j][1], gain[1])};
      } else {
        auto p = entry.p.load(item);
        TREFOIL_UNROLL
        for (int j = 0; j < ring_size; ++j) {
          if (j >= steps) break;
          gain = {mad(entry.step[j], p[0], gain[0]), mad(entry.step[j], p[1], gain[1])};
          p = {mad(-entry.carry[j], p[0], v[j][0]), mad(-entry.carry[j], p[1], v[j][1])};
        }
        entry.p.store(item, p);
      }
      entry.x.store(item, std::array{mad(units[i], complex_cast<double>(gain[0]), x[0]),
                                     mad(units[i], complex_cast<double>(gain[1]), x[1])});
    }
  }

  int sites, steps, count;
  std::array<SpinorView<P>, ring_size> vectors;
  std::array<Real, ring_size> inverse_norms;
  std::array<Entry, most_followers> entries;
  std::array<double, most_followers> units;  // `step` is stored in multiples of these, to fit a float
};

}  // namespace trefoil
