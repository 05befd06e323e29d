// The scalars of CG stay on the device, with its stopping test. One iteration is
//   s = Q^+ p, with |s|^2 + shift |p|^2        two stencils, then StepLength
//   r -= alpha (Q s + shift p), with its sums  two stencils, then NextDirection
//   p = r + beta p                             Recombine, into the next slot of a ring
// The ring holds the last eight directions. A turn is eight iterations, after which AddDirections brings the
// solution up to date in one pass.
//
// For one flavour with a clover term, CG is preconditioned by (A_o A_o^+)^-1, which saves a quarter of the
// iterations: r then holds A_o^-1 times the residual, and enters p through (A_o^+)^-1.
#pragma once

#include "dirac/clover.h"
#include "dirac/schur.h"
#include "lattice/spinor_lanes.h"

namespace trefoil {

constexpr int cg_ring_size = 8;
// Once smoothing has cut the steps below this share, the true residual no longer fits the search direction.
constexpr double nearly_whole_step = 0.97;

// Of the two fields of a Recombine.
struct Factors {
  double first;
  double second;
};

struct CgState {
  Weights residual_weights;
  double step_lengths[cg_ring_size];
  Factors direction_factors;
  double residual2;  // that the present direction was made from
  double last_residual2;
  double peak_residual2;  // since the last reliable update
  double goal2;
  double drop2;      // the fall from the peak that asks for a reliable update
  double smoothed2;  // goal2 while the residual is smoothed, else 0
  double step_share = 1;
  int iterations;
  int pending;  // directions that the solution has yet to gain
  int last_slot;
  int halted;
};

struct StepLength {
  static constexpr int sums = 1;
  static std::string name() { return "CG scalars"; }

  TREFOIL_INLINE void operator()(const Terms<1>& totals) const {
    if (state->halted != 0) {
      if (slot == 0) state->pending = 0;
      return;
    }
    const double alpha = state->residual2 * reciprocal(totals[0]);
    state->residual_weights = {.result = -alpha, .y = 1, .z = -alpha * shift};
    state->step_lengths[slot] = alpha * state->step_share;
    state->pending = slot + 1;
    state->last_slot = slot;
  }

  CgState* state;
  int slot;
  double shift;
};

struct NextDirection {
  static constexpr int sums = 2;
  static std::string name() { return "CG scalars"; }

  TREFOIL_INLINE void operator()(const Terms<2>& totals) const {
    CgState old = *state;
    if (old.halted != 0) return;
    // Polak and Ribiere's beta, which forgives a loss of orthogonality.
    const double residual2 = totals[0];
    const double change = residual2 - totals[1];
    state->direction_factors = {1, (change > 0 ? change : residual2) * reciprocal(old.residual2)};
    state->iterations = old.iterations + 1;
    state->last_residual2 = residual2;
    const double share = old.step_share - old.smoothed2 * reciprocal(residual2);
    const bool is_true_one_due = residual2 <= old.drop2 * old.peak_residual2 && share > nearly_whole_step;
    state->step_share = share;
    if (residual2 > old.goal2 && share > 0 && !is_true_one_due) {
      state->residual2 = residual2;
      state->peak_residual2 = residual2 > old.peak_residual2 ? residual2 : old.peak_residual2;
    } else {
      state->halted = 1;
    }
  }

  CgState* state;
};

// out = a D^-1 first + b second, where D is a site-diagonal operator on one flavour, or 1 if it has no clover
// term. The sums are |out|^2 and Re(first^+ second).
template <Precision P>
struct Recombine {
  using Real = RealOf<P>;
  using Value = Lanes<Real>;
  static constexpr int lanes = lane_count;
  static constexpr int sums = 2;
  static constexpr int registers = P == Precision::full ? 255 : P == Precision::single ? 128 : 96;
  static std::string name() { return kernel_name("CG direction", P); }
  Cost cost() const {
    return {3.0 * SpinorView<P>::site_bytes + (divides() ? CloverView<P>::Storage::site_bytes : 0),
            divides() ? 1900.0 : 190};
  }

  TREFOIL_INLINE bool divides() const { return divisor.clover.tiles.data != nullptr; }
  TREFOIL_INLINE bool skipped() const { return state != nullptr && state->halted != 0; }

  template <class Sink>
  TREFOIL_INLINE void in_lanes(int first_site, int items, const Sink& sink) const {
    const Factors f = state != nullptr ? state->direction_factors : factors;
    LaneSites sites;
    for (int lane = 0; lane < lane_count; ++lane) sites[lane] = first_site + (lane < items ? lane : 0);
    if (P == Precision::half && divides()) {
      second.tiles.prefetch(first_site);
      divisor.clover.tiles.prefetch(first_site);
    }
    std::array<SiteSpinor<Value>, 1> value{load_lanes(first, sites)};
    Value overlap = 0;
    if (state == nullptr) overlap = add_field(value[0], 0, second, sites, 0);
    if (divides()) divisor.invert(sites, value);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) value[0][i] = Value{static_cast<Real>(f.first)} * value[0][i];
    add_field(value[0], static_cast<Real>(f.second), second, sites, 0);
    store_lanes(out, sites, items, 0, value[0]);
    if (state != nullptr) return;
    const Value norm = real_dot(value[0], value[0]);
    for (int lane = 0; lane < items; ++lane) sink(Terms<2>{get_lane(norm, lane), get_lane(overlap, lane)});
  }

  SpinorWriter<P> out;
  SpinorView<P> first, second;
  SiteDiagonal<P> divisor;
  Factors factors;
  const CgState* state;  // if given, it holds the factors, and there are no sums
};

// x += unit * sum of alpha_k p_k, in double precision.
template <Precision P>
struct AddDirections {
  static std::string name() { return kernel_name("CG solution", P); }
  static Cost cost() {
    return {cg_ring_size * SpinorView<P>::site_bytes + 2 * FullView::site_bytes, 48 * cg_ring_size};
  }

  TREFOIL_INLINE bool skipped() const { return state->pending == 0; }

  TREFOIL_INLINE void operator()(int site) const {
    SiteSpinor<RealOf<P>> step{};
    const int pending = state->pending;
    TREFOIL_NO_UNROLL
    for (int k = 0; k < pending; ++k) {
      add_unscaled<P>(step, static_cast<RealOf<P>>(state->step_lengths[k]) * ring[k].scale(site),
                      ring[k].unscaled(site));
    }
    auto solution = x.load(site);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) solution[i] = mad(unit, complex_cast<double>(step[i]), solution[i]);
    x.store(site, solution);
  }

  FullWriter x;
  std::array<SpinorView<P>, cg_ring_size> ring;
  double unit;
  const CgState* state;
};

}  // namespace trefoil
