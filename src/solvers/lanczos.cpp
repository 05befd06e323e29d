#include "solvers/lanczos.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "communication/sums.h"
#include "lattice/linear_algebra.h"
#include "solvers/lanczos_kernels.h"

namespace trefoil {
namespace {

template <Precision P>
void launch_followers(std::span<const Follower> followers, const std::vector<Spinor>& ring,
                      std::span<const double> norms, int first_slot) {
  using Kernel = UpdateFollowers<P>;
  using Real = RealOf<P>;
  constexpr Precision started_in = P == Precision::half ? Precision::single : P;
  Kernel kernel{};
  kernel.sites = ring.front().items();
  kernel.steps = static_cast<int>(norms.size());
  for (int j = 0; j < kernel.steps; ++j) {
    kernel.vectors[j] = ring[(first_slot + j) % Kernel::ring_size].template view<P>();
    kernel.inverse_norms[j] = static_cast<Real>(norms[j] > 0 ? 1 / norms[j] : 0);
  }
  for (const Follower& follower : followers) {
    follower.x->require(ring.front().shape(Precision::full));
    auto& entry = kernel.entries[kernel.count] = {{writable(follower.x->write().tiles).data}, {}, {}, {}};
    if (follower.p != nullptr) {
      follower.p->require(ring.front().shape(started_in));
      entry.p = {writable(follower.p->write<started_in>().tiles).data};
    }
    const double unit = std::abs(std::ranges::max(follower.step, {}, [](double s) { return std::abs(s); }));
    kernel.units[kernel.count] = unit;
    for (int j = 0; j < kernel.steps; ++j) {
      entry.step[j] = static_cast<Real>(unit > 0 ? follower.step[j] / unit : 0);
      if (follower.p != nullptr) entry.carry[j] = static_cast<Real>(follower.carry[j]);
    }
    if (++kernel.count == Kernel::most_followers || &follower == &followers.back()) {
      launch(kernel, Kernel::pairs_per_site * static_cast<int>(padded_to_tiles(kernel.sites)));
      kernel.count = 0;
    }
  }
}

}  // namespace

Lanczos::Lanczos(const SchurOperator& q, const Spinor& start, double norm, Precision precision,
                 const std::optional<SpectralRange>& interval)
    : q_(q),
      half_way_(start.like(precision == Precision::full ? Precision::full : Precision::single)),
      even_(half_way_.like(Parity::even)),
      interval_(interval) {
  for (int slot = 0; slot < slots(); ++slot) ring_.push_back(half_way_.like());
  assign(ring_.front(), start, 1 / norm);
  half_way_.clear();
  const LanczosState state{};
  state_ = uploaded<LanczosState>({&state, 1});
  q.prepare(even_.precision());
}

void Lanczos::round_to_half() {
  const auto round = [](Spinor& field) {
    const Spinor single = std::exchange(field, field.like(Precision::half));
    assign(field, single);
  };
  for (int slot = 0; slot < slots(); ++slot) {
    if (slot != steps() % slots()) ring_[slot] = half_way_.like(Precision::half);
  }
  round(ring_[steps() % slots()]);
  round(half_way_);
  even_ = half_way_.like(Parity::even);
  q_.prepare(Precision::half);
  turn_.forget();
}

void Lanczos::step(int slot) {
  auto* state = state_.data<LanczosState>();
  const Weights* u_weights = is_prescribed() ? &state->prescribed[slot][0] : &state->u_weights;
  const Weights* w_weights = is_prescribed() ? &state->prescribed[slot][1] : &state->w_weights;
  std::int64_t* sums = is_prescribed() ? nullptr : sums_.slot(0);
  q_.adjoint().apply(half_way_, ring_[slot], even_,
                     {.y = &half_way_, .device_weights = u_weights, .sums = sums});
  if (!is_prescribed()) finish(sums_, LanczosPivot{state, slot});
  q_.apply(ring_[(slot + 1) % slots()], half_way_, even_,
           {.y = &ring_[slot], .device_weights = w_weights, .sums = sums});
  if (!is_prescribed()) finish(sums_, LanczosNorm{state, slot});
}

// T has the middle of the interval on its diagonal, and a quarter of its width beside it.
void Lanczos::prescribe(int first_slot) {
  const auto [low, high] = interval_.value();
  LanczosState state{};
  for (int slot = first_slot; slot < first_slot + last_steps_; ++slot) {
    const bool is_first = steps() == 0;
    const double norm = is_first ? 1 : matrix_.off_diagonal().back();
    const double carry = is_first ? 0 : norm / pivot_;
    pivot_ = (low + high) / 2 - carry * norm;
    state.prescribed[slot][0] = {.result = 1 / norm, .y = -carry};
    state.prescribed[slot][1] = {.result = 1, .y = -pivot_ / norm};
    matrix_.append((low + high) / 2, (high - low) / 4);
  }
  upload(state_.data(), &state, sizeof(state));
}

int Lanczos::advance(int steps_wanted) {
  const int first = steps() % slots();
  last_steps_ = std::min(steps_wanted, slots() - first);
  if (is_prescribed()) prescribe(first);
  if (last_steps_ == slots()) {
    turn_();
  } else {
    for (int slot = first; slot < first + last_steps_; ++slot) step(slot);
  }
  if (is_prescribed()) return last_steps_;
  const LanczosState state = downloaded(state_.data<LanczosState>(), 1).front();
  if (!std::isfinite(state.norm)) throw NumericalError("a Lanczos vector is not a number");
  for (int slot = first; slot < first + last_steps_; ++slot) {
    matrix_.append(state.diagonal[slot], state.off_diagonal[slot]);
  }
  return last_steps_;
}

void Lanczos::update(std::span<const Follower> followers) const {
  const auto norms = std::span(matrix_.off_diagonal()).last(last_steps_);
  const int first_slot = steps() - last_steps_ + 1;
  with_precision(precision(),
                 [&]<Precision P>() { launch_followers<P>(followers, ring_, norms, first_slot); });
}

}  // namespace trefoil
