#include "solvers/cg_iteration.h"

#include <algorithm>
#include <cmath>

#include "communication/sums.h"
#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"

namespace trefoil {
namespace {

constexpr double first_inner_norm = 0x1p20;  // of the first residual, in units
constexpr double tolerated_gap = 0.2;        // over the iterated residual
// The gap grows with the solution's change, which is small while the fast modes go. So the first run may
// fall this much further than the others.
constexpr double first_extra_drop = 0.03;
// The iterated residual aims at this share of the bound, so that the true one meets it at the first try.
constexpr double plain_margin = 0.97;
// Preconditioning leaves more of a residual in the slow modes, where it moves a force most.
constexpr double preconditioned_margin = 0.5;
// A smoothed residual is slow to fall any further, so it leaves room for the gap that follows.
constexpr double smoothed_margin = 0.85;
// A true residual this many times the iterated one has little to do with the old direction.
constexpr double restart_ratio = 100;

constexpr Factors first_alone{.first = 1, .second = 0};
constexpr Factors their_sum{.first = 1, .second = 1};
constexpr Factors their_difference{.first = 1, .second = -1};

// How far the residual may fall before rounding in this precision has parted it from the true one. In 16 bits
// a heavy mass allows more, as the gap goes with the inverse of the least singular value.
double reliable_drop(Precision precision, double singular_value) {
  if (precision != Precision::half) return precision == Precision::single ? 1e-3 : 1e-16;
  return std::max(3e-4 / std::max(singular_value, 3e-3), 3e-3);
}

// Half of the turns that are left at the present rate: the device is kept busy, and few launches are skipped.
int turns_to_queue(const CgState& state, double start_residual2, int iterations) {
  constexpr double most_turns = 8;
  const double halt2 = std::max(state.goal2, state.drop2 * state.peak_residual2);
  const double rate = std::log(start_residual2 / state.residual2) / iterations;
  const double turns = 0.5 * std::log(state.residual2 / halt2) / (rate * cg_ring_size);
  return static_cast<int>(rate > 0 ? std::clamp(turns, 1.0, most_turns) : 1);
}

}  // namespace

CgIteration::CgIteration(const SchurOperator& q, double shift, Spinor& x, const SolveGoal& goal,
                         double first_norm, bool smooths)
    : q_(q),
      adjoint_(q.adjoint()),
      shift_(shift),
      preconditioned_(goal.shortcuts && x.flavours() == 1 && shift == 0 && q.parameters().csw != 0),
      smooths_(smooths),
      max_iterations_(goal.max_iterations),
      x_(&x),
      unit_(first_norm / first_inner_norm),
      residual_(x.like(goal.precision)),
      spare_(x.like(goal.precision)),
      half_way_(x.like(goal.precision)) {
  for (int slot = 0; slot < cg_ring_size; ++slot) ring_.push_back(x.like(goal.precision));
  ring_.front().clear();
  q.prepare(goal.precision);
}

void CgIteration::launch_recombine(Spinor& out, const Spinor& first, const Spinor& second, Factors factors,
                                   const SchurOperator* divisor, const CgState* from_state,
                                   std::int64_t* sums) const {
  first.require(out.shape());
  second.require(out.shape());
  with_precision(out.precision(), [&]<Precision P>() {
    Recombine<P> kernel{out.write<P>(), first.view<P>(), second.view<P>(), {}, factors, from_state};
    if (divisor != nullptr && preconditioned_)
      kernel.divisor = q_.fields().diagonal<P>(divisor->parameters(), Parity::odd);
    launch(kernel, out.items(), sums);
  });
}

Terms<2> CgIteration::recombine(Spinor& out, const Spinor& first, const Spinor& second, Factors factors,
                                const SchurOperator* divisor) const {
  const Sums sums(2);
  launch_recombine(out, first, second, factors, divisor, nullptr, sums.slot(0));
  const auto totals = sums.collect();
  return {totals[0], totals[1]};
}

void CgIteration::turn_of_ring() {
  const int* halted = &state()->halted;
  Spinor& even = spare_.reused_for(Parity::even);
  for (int slot = 0; slot < cg_ring_size; ++slot) {
    const Spinor& direction = ring_[slot];
    adjoint_.apply(half_way_, direction, even,
                   {.sums = sums_.slot(0), .x_norm_weight = shift_, .halted = halted});
    finish(sums_, StepLength{state(), slot, shift_});
    q_.apply(residual_, half_way_, even,
             {.y = &residual_,
              .z = shift_ != 0 ? &direction : nullptr,
              .device_weights = &state()->residual_weights,
              .sums = sums_.slot(0),
              .divided = preconditioned_,
              .halted = halted});
    finish(sums_, NextDirection{state()});
    if (slot + 1 == cg_ring_size) {
      with_precision(residual_.precision(), [&]<Precision P>() {
        AddDirections<P> kernel{x_->write(), {}, unit_, state()};
        for (int k = 0; k < cg_ring_size; ++k) kernel.ring[k] = ring_[k].view<P>();
        launch(kernel, x_->items());
      });
    }
    launch_recombine(ring_[(slot + 1) % cg_ring_size], residual_, direction, {}, &adjoint_, state());
  }
}

// Starts from the direction that `factors` make of the residual and the last direction.
void CgIteration::iterate(double goal2, double drop, Factors factors, double residual2, bool smooths) {
  launch_recombine(ring_.front(), residual_, ring_[seen_.last_slot], factors, &adjoint_);
  seen_.residual2 = seen_.peak_residual2 = residual2;
  seen_.goal2 = goal2;
  seen_.drop2 = drop * drop;
  seen_.smoothed2 = smooths && residual2 > goal2 ? goal2 : 0;
  seen_.step_share = 1 - seen_.smoothed2 / residual2;
  seen_.pending = seen_.halted = 0;
  upload(state(), &seen_, sizeof(CgState));
  const int first_iteration = seen_.iterations;
  for (int turns = 1;; turns = turns_to_queue(seen_, residual2, seen_.iterations - first_iteration)) {
    for (int turn = 0; turn < turns; ++turn) turn_();
    download(&seen_, state(), sizeof(CgState));
    if (seen_.halted != 0 || seen_.iterations >= max_iterations_) return;
  }
}

// Solves for the gap, which is in `spare_`, and leaves the search direction as it was.
double CgIteration::narrow_gap(double gap2, double goal2) {
  const Spinor iterated = residual_.clone();
  const Spinor direction = ring_[seen_.last_slot].clone();
  residual_.copy_from(spare_);
  iterate(goal2, 0, first_alone, gap2, false);
  ring_[seen_.last_slot].copy_from(direction);
  return recombine(residual_, residual_, iterated, their_sum)[0];
}

void CgIteration::run(const Spinor& residual, double norm, double bound) {
  const CgState before = seen_;
  const double singular_value = x_->flavours() == 1 ? least_singular_value(q_.parameters()) : 0;
  const double drop = before.iterations == 0 ? first_extra_drop * reliable_drop(residual_.precision(), 0)
                                             : reliable_drop(residual_.precision(), singular_value);
  assign(spare_.reused_for(Parity::odd), residual, 1 / unit_);
  const auto [true2, overlap] = recombine(half_way_, spare_, ring_[seen_.last_slot], first_alone, &q_);
  const bool was_smoothed = before.step_share <= nearly_whole_step;
  const double margin = preconditioned_             ? preconditioned_margin
                        : smooths_ && !was_smoothed ? smoothed_margin
                                                    : plain_margin;
  const double goal2 = true2 * std::pow(margin * bound / norm, 2);
  const bool restart = was_smoothed || !(true2 < restart_ratio * restart_ratio * before.last_residual2);
  if (!restart) {
    const double tolerated2 = tolerated_gap * tolerated_gap * before.last_residual2;
    const double gap2 = recombine(spare_, half_way_, residual_, their_difference)[0];
    if (gap2 > tolerated2) {
      const double residual2 = narrow_gap(gap2, tolerated2);
      return iterate(goal2, drop, {.first = 1, .second = residual2 / before.residual2}, residual2, smooths_);
    }
  }
  // The old direction is made orthogonal to the new residual.
  residual_.copy_from(half_way_);
  const double beta = restart ? 0 : true2 / before.residual2;
  iterate(goal2, drop, {.first = 1 - beta * overlap / true2, .second = beta}, true2, smooths_);
}

}  // namespace trefoil
