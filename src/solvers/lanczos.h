// The Lanczos process for Q Q^+: four fused stencils a step, and no vector kernel.
//
// It runs as Golub and Kahan's bidiagonalisation of Q. Rounding then reaches the residual of a solution
// through a factor Q, which keeps it out of the slow modes, so that a few iterations of CG remove it.
//
// The last vectors stay in a ring, and a turn is one step for each of its slots. Work space: the ring and two
// more spinors, in single precision unless the process runs in double.
#pragma once

#include <span>
#include <vector>

#include "communication/ordering.h"
#include "communication/sums.h"
#include "device/launch.h"
#include "dirac/schur.h"
#include "solvers/tridiagonal.h"

namespace trefoil {

struct LanczosState;

// A follower is a pair of fields that is built from the orthonormal Lanczos vectors v_j, and has no effect on
// them. So it can be brought up to date for several steps at once:
//   x += step_j p,   then p = v_{j+1} - carry_j p
// Those of a shifted system are its solution and search direction. Without p and carry, x += step_j v_{j+1}.
struct Follower {
  Spinor* x;            // double precision
  Spinor* p = nullptr;  // the precision that the process started in
  std::vector<double> step{};
  std::vector<double> carry{};
};

class Lanczos {
 public:
  // Steps between two updates of the followers. A longer ring spreads their cost, and takes memory.
  static constexpr int ring_size(Precision precision) { return precision == Precision::full ? 8 : 16; }
  static constexpr int longest_ring = 16;

  // `start` is in double precision, and has the norm `norm` > 0. A 16-bit process starts in single precision.
  // With an interval, T is not measured but prescribed, as that of the Chebyshev polynomials U_j on it.
  // The vectors are then U_j of the start, and no longer orthonormal.
  Lanczos(const SchurOperator& q, const Spinor& start, double norm, Precision precision,
          const std::optional<SpectralRange>& interval = {});
  Lanczos(const Lanczos&) = delete;
  Lanczos& operator=(const Lanczos&) = delete;

  // v_0, before the first step.
  Spinor first_vector() const { return ring_.front().clone(); }

  // Takes at most `steps`, and stops at the end of the ring. Returns how many it took.
  int advance(int steps = longest_ring);

  // For the steps of the last `advance`, in one pass over its vectors.
  void update(std::span<const Follower> followers) const;

  // Takes the steps to come in 16 bits. Only for a process in single precision, and after `update`.
  void round_to_half();

  const Tridiagonal& matrix() const { return matrix_; }
  int steps() const { return matrix_.size(); }
  Precision precision() const { return even_.precision(); }

 private:
  bool is_prescribed() const { return interval_.has_value(); }
  int slots() const { return ring_size(precision()); }
  void step(int slot);
  void prescribe(int first_slot);

  SchurOperator q_;
  Spinor half_way_;
  Spinor even_;
  std::vector<Spinor> ring_;  // v_j, times the off-diagonal entry before it, in slot j mod slots()
  Sums sums_{2};
  Buffer state_;
  Tridiagonal matrix_;
  std::optional<SpectralRange> interval_;
  double pivot_ = 0;  // the last d_j of a prescribed process
  int last_steps_ = 0;
  Repeated turn_{[this] {
    for (int slot = 0; slot < slots(); ++slot) step(slot);
  }};
};

}  // namespace trefoil
