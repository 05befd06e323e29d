#include "solvers/cg_iteration.h"

#include <algorithm>
#include <cmath>

#include "communication/sums.h"
#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"

namespace trefoil {
namespace {

constexpr double first_inner_norm = 0x1p20;
constexpr double tolerated_gap = 0.2;  // over the iterated residual

// How far the residual may fall before rounding in this precision has parted it from the true one.
constexpr double reliable_drop(Precision precision) {
  return precision == Precision::half ? 0.1 : precision == Precision::single ? 1e-3 : 1e-16;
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
                         double first_norm)
    : q_(q),
      adjoint_(q.adjoint()),
      shift_(shift),
      preconditioned_(goal.precondition && x.flavours() == 1 && shift == 0 && q.parameters().csw != 0),
      max_iterations_(goal.max_iterations),
      x_(&x),
      unit_(first_norm / first_inner_norm),
      residual_(x.like(goal.precision)),
      even_(x.like(goal.precision)),
      half_way_(x.like(goal.precision)) {
  for (int slot = 0; slot < cg_ring_size; ++slot) ring_.push_back(x.like(goal.precision));
  ring_.front().clear();
  q.prepare(goal.precision);
}

void CgIteration::launch_recombine(Spinor& out, const Spinor& first, const Spinor& second, Factors factors,
                                   const SchurOperator* divisor, const CgState* from_state,
                                   std::int64_t* sums) const {
  with_precision(out.precision(), [&]<Precision P>() {
    Recombine<P> kernel{out.view<P>(), first.view<P>(), second.view<P>(), {}, factors, from_state};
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
  for (int slot = 0; slot < cg_ring_size; ++slot) {
    const Spinor& direction = ring_[slot];
    adjoint_.apply(half_way_, direction, even_,
                   {.sums = sums_.slot(0), .x_norm_weight = shift_, .halted = halted});
    finish(sums_, StepLength{state(), slot, shift_});
    q_.apply(residual_, half_way_, even_,
             {.y = &residual_,
              .z = shift_ != 0 ? &direction : nullptr,
              .device_weights = &state()->residual_weights,
              .sums = sums_.slot(0),
              .divided = preconditioned_,
              .halted = halted});
    finish(sums_, NextDirection{state()});
    if (slot + 1 == cg_ring_size) {
      with_precision(residual_.precision(), [&]<Precision P>() {
        AddDirections<P> kernel{x_->view(), {}, unit_, state()};
        for (int k = 0; k < cg_ring_size; ++k) kernel.ring[k] = ring_[k].view<P>();
        launch(kernel, x_->items());
      });
    }
    launch_recombine(ring_[(slot + 1) % cg_ring_size], residual_, direction, {}, &adjoint_, state());
  }
}

// Starts from the direction that `factors` make of the residual and the last direction.
void CgIteration::iterate(double goal2, double drop, Factors factors, double residual2) {
  launch_recombine(ring_.front(), residual_, ring_[seen_.last_slot], factors, &adjoint_);
  seen_.residual2 = seen_.peak_residual2 = residual2;
  seen_.goal2 = goal2;
  seen_.drop2 = drop * drop;
  seen_.pending = seen_.halted = 0;
  upload(state(), &seen_, sizeof(CgState));
  const int first_iteration = seen_.iterations;
  for (int turns = 1;; turns = turns_to_queue(seen_, residual2, seen_.iterations - first_iteration)) {
    for (int turn = 0; turn < turns; ++turn) turn_();
    download(&seen_, state(), sizeof(CgState));
    if (seen_.halted != 0 || seen_.iterations >= max_iterations_) return;
  }
}

// The true residual differs from the iterated one by a gap that lies in the fast modes. A wide one would
// spoil the search direction, so a few iterations of its own shrink it first. It is in `even_`.
double CgIteration::narrow_gap(double gap2, double goal2) {
  const Spinor iterated = residual_.clone();
  const Spinor direction = ring_[seen_.last_slot].clone();
  residual_.copy_from(even_);
  iterate(goal2, 0, {1, 0}, gap2);
  ring_[seen_.last_slot].copy_from(direction);
  return recombine(residual_, residual_, iterated, {1, 1})[0];
}

void CgIteration::run(const Spinor& residual, double norm, double bound) {
  const CgState before = seen_;
  // The gap grows with the solution's change, which is small while the fast modes go.
  const double drop = reliable_drop(residual_.precision()) * (before.iterations == 0 ? 0.03 : 1);
  assign(even_, residual, 1 / unit_);
  const auto [true2, overlap] = recombine(half_way_, even_, ring_[seen_.last_slot], {1, 0}, &q_);
  // Preconditioning leaves more of a residual in the slow modes, where it moves a force most.
  const double margin = preconditioned_ ? 0.5 : 0.97;
  const double goal2 = true2 * std::pow(margin * bound / norm, 2);
  // A true residual far above the iterated one has little to do with the old direction.
  const bool restart = !(true2 < 1e4 * before.last_residual2);
  if (!restart) {
    const double tolerated2 = tolerated_gap * tolerated_gap * before.last_residual2;
    const double gap2 = recombine(even_, half_way_, residual_, {1, -1})[0];
    if (gap2 > tolerated2) {
      const double residual2 = narrow_gap(gap2, tolerated2);
      return iterate(goal2, drop, {1, residual2 / before.residual2}, residual2);
    }
  }
  // The old direction is made orthogonal to the new residual.
  residual_.copy_from(half_way_);
  const double beta = restart ? 0 : true2 / before.residual2;
  iterate(goal2, drop, {1 - beta * overlap / true2, beta}, true2);
}

}  // namespace trefoil
