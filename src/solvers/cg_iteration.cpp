#include "solvers/cg_iteration.h"

#include <algorithm>
#include <cmath>

#include "lattice/linear_algebra.h"

namespace trefoil {
namespace {

constexpr double first_inner_norm = 0x1p20;

// How far the residual may fall before rounding in this precision has parted it from the true one.
constexpr double reliable_drop(Precision precision) {
  return precision == Precision::half ? 0.1 : precision == Precision::single ? 1e-3 : 1e-16;
}

// Half of the turns that are left at the present rate: the device is kept busy, and few launches are skipped.
int turns_to_queue(const CgState& state, double start_residual2, int iterations) {
  constexpr double most_turns = 8;
  const double halt2 = std::max(state.goal2, state.drop2 * state.peak_residual2);
  const double rate = std::log(start_residual2 / state.residual2) / iterations;
  const double turns = 0.5 * std::log(state.residual2 / halt2) / (rate * ring_size);
  return static_cast<int>(rate > 0 ? std::clamp(turns, 1.0, most_turns) : 1);
}

}  // namespace

CgIteration::CgIteration(const SchurOperator& q, double shift, Spinor& x, Precision precision,
                         double first_norm)
    : q_(q),
      shift_(shift),
      x_(&x),
      unit_(first_norm / first_inner_norm),
      residual_(x.like(precision)),
      even_(x.like(precision)),
      half_way_(x.like(precision)) {
  for (int slot = 0; slot < ring_size; ++slot) ring_.push_back(x.like(precision));
  ring_.front().clear();
  state_.clear();
  q.prepare(precision);
}

void CgIteration::update_direction(int to_slot, int from_slot) {
  with_precision(residual_.precision(), [&]<Precision P>() {
    launch(UpdateDirection<P>{ring_[to_slot].view<P>(), residual_.view<P>(), ring_[from_slot].view<P>(),
                              state()},
           residual_.items());
  });
}

void CgIteration::turn_of_ring() {
  const int* halted = &state()->halted;
  for (int slot = 0; slot < ring_size; ++slot) {
    const Spinor& direction = ring_[slot];
    q_.adjoint().apply(half_way_, direction, even_,
                       {.sums = sums_.slot(0), .x_norm_weight = shift_, .halted = halted});
    finish(sums_, StepLength{state(), slot, shift_});
    q_.apply(residual_, half_way_, even_,
             {.y = &residual_,
              .z = shift_ != 0 ? &direction : nullptr,
              .device_weights = &state()->residual_weights,
              .sums = sums_.slot(0),
              .halted = halted});
    finish(sums_, NextDirection{state()});
    if (slot + 1 == ring_size) {
      with_precision(residual_.precision(), [&]<Precision P>() {
        AddDirections<P> kernel{x_->view(), {}, unit_, state()};
        for (int k = 0; k < ring_size; ++k) kernel.ring[k] = ring_[k].view<P>();
        launch(kernel, x_->items());
      });
    }
    update_direction((slot + 1) % ring_size, slot);
  }
}

void CgIteration::run(const Spinor& residual, double norm, double bound, int max_iterations) {
  const Precision precision = residual_.precision();
  assign(residual_, residual, 1 / unit_);
  with_precision(precision, [&]<Precision P>() {
    launch(RealDot<P>{residual_.view<P>(), ring_[seen_.last_slot].view<P>()}, residual_.items(),
           sums_.slot(0));
  });
  // A true residual far above the iterated one has little to do with the old direction.
  const double residual2 = std::pow(norm / unit_, 2);
  const bool restart = !(residual2 < 100 * seen_.residual2);
  const double goal = 0.97 * bound / unit_;
  finish(sums_, Resume{state(), residual2, goal * goal, std::pow(reliable_drop(precision), 2), restart});
  update_direction(0, seen_.last_slot);

  const int first_iteration = seen_.iterations;
  for (int turns = 1;; turns = turns_to_queue(seen_, residual2, seen_.iterations - first_iteration)) {
    for (int turn = 0; turn < turns; ++turn) turn_();
    download(&seen_, state(), sizeof(CgState));
    if (seen_.halted != 0 || seen_.iterations >= max_iterations) return;
  }
}

}  // namespace trefoil
