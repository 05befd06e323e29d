// The scalars of CG stay on the device, with its stopping test. One iteration is
//   s = Q^+ p, with |s|^2 + shift |p|^2        two stencils, then StepLength
//   r -= alpha (Q s + shift p), with its sums  two stencils, then NextDirection
//   p = r + beta p                             UpdateDirection, into the next slot of a ring
// and once for each turn of the ring AddDirections brings the solution up to date.
#pragma once

#include "dirac/schur.h"
#include "lattice/linear_algebra_kernels.h"

namespace trefoil {

constexpr int ring_size = 8;

struct CgState {
  Weights residual_weights;
  double step_lengths[ring_size];
  double residual_factor;  // of r in the next direction
  double beta;
  double residual2;
  double peak_residual2;  // since the last reliable update
  double goal2;
  double drop2;  // the fall from the peak that asks for a reliable update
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
    state->residual_weights = {-alpha, 1, -alpha * shift};
    state->step_lengths[slot] = alpha;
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
    state->beta = (change > 0 ? change : residual2) * reciprocal(old.residual2);
    state->residual_factor = 1;
    state->iterations = old.iterations + 1;
    if (residual2 > old.goal2 && residual2 > old.drop2 * old.peak_residual2) {
      state->residual2 = residual2;
      state->peak_residual2 = residual2 > old.peak_residual2 ? residual2 : old.peak_residual2;
    } else {
      state->halted = 1;
    }
  }

  CgState* state;
};

// After the residual has been replaced by the true one: the old direction is made orthogonal to it.
struct Resume {
  static constexpr int sums = 1;
  static std::string name() { return "CG scalars"; }

  TREFOIL_INLINE void operator()(const Terms<1>& overlap) const {
    state->beta = restart ? 0 : residual2 / state->residual2;
    state->residual_factor = 1 - state->beta * overlap[0] / residual2;
    state->residual2 = state->peak_residual2 = residual2;
    state->goal2 = goal2;
    state->drop2 = drop2;
    state->pending = state->halted = 0;
  }

  CgState* state;
  double residual2, goal2, drop2;
  bool restart;
};

template <Precision P>
struct RealDot {
  static std::string name() { return kernel_name("real dot", P); }
  static Cost cost() { return {2 * SpinorView<P>::site_bytes, 48}; }

  TREFOIL_INLINE Terms<1> operator()(int site) const { return {real_dot(x.load(site), y.load(site))}; }

  SpinorView<P> x, y;
};

template <Precision P>
struct UpdateDirection {
  using Real = RealOf<P>;
  static std::string name() { return kernel_name("CG direction", P); }
  static Cost cost() { return {3 * SpinorView<P>::site_bytes, 72}; }

  TREFOIL_INLINE bool skipped() const { return state->halted != 0; }

  TREFOIL_INLINE void operator()(int site) const {
    SiteSpinor<Real> next{};
    add_scaled(next, static_cast<Real>(state->residual_factor) * residual.scale(site),
               residual.unscaled(site));
    add_scaled(next, static_cast<Real>(state->beta) * direction.scale(site), direction.unscaled(site));
    out.store(site, next);
  }

  SpinorView<P> out, residual, direction;
  const CgState* state;
};

// x += unit * sum of alpha_k p_k, in double precision.
template <Precision P>
struct AddDirections {
  static std::string name() { return kernel_name("CG solution", P); }
  static Cost cost() {
    return {ring_size * SpinorView<P>::site_bytes + 2 * FullView::site_bytes, 48 * ring_size};
  }

  TREFOIL_INLINE bool skipped() const { return state->pending == 0; }

  TREFOIL_INLINE void operator()(int site) const {
    SiteSpinor<RealOf<P>> step{};
    const int pending = state->pending;
    TREFOIL_NO_UNROLL
    for (int k = 0; k < pending; ++k) {
      add_scaled(step, static_cast<RealOf<P>>(state->step_lengths[k]) * ring[k].scale(site),
                 ring[k].unscaled(site));
    }
    auto solution = x.load(site);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) solution[i] = mad(unit, complex_cast<double>(step[i]), solution[i]);
    x.store(site, solution);
  }

  FullView x;
  std::array<SpinorView<P>, ring_size> ring;
  double unit;
  const CgState* state;
};

}  // namespace trefoil
