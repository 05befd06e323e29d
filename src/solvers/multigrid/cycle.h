// One multigrid cycle for a batch: an approximation of S^-1 r for each member.
//
// On each level the next one corrects the smooth part of the error, and a smoother then damps the rough part:
//   z = P D_c^-1 P^+ r,   then several times z += weight (r - S z).
// The weights are the roots of a Chebyshev polynomial, so smoothing needs no global sum. D_c^-1 is in turn a
// few steps of GCR that this same scheme preconditions (the K-cycle of Notay and Vassilevski, as in
// DD-alphaAMG, arXiv:1303.1377), and on the coarsest level a product with the inverse.
//
// The host waits for nothing in a cycle, so the number of steps on each level is fixed before it starts.
// Work space: two fine spinors in 16 bits, or three pairs of them in a batch, and on each iterated level two
// batches for each step of GCR.
#pragma once

#include "communication/ordering.h"
#include "solvers/multigrid/gcr.h"
#include "solvers/multigrid/hierarchy.h"

namespace trefoil::multigrid {

class Cycle {
 public:
  // `hierarchy` must be prepared for the twists of these operators. GCR on the first coarse level reports to
  // `progress`, which is on the device. Both must outlive the cycle.
  Cycle(const Hierarchy& hierarchy, std::vector<SchurOperator> members, GcrProgress* progress);
  Cycle(const Cycle&) = delete;
  Cycle& operator=(const Cycle&) = delete;

  // On the odd sites.
  struct Fields {
    Spinor* residual;  // single precision
    Spinor* scratch;   // single precision
    Spinor* answer;    // 16 bits
  };

  // Collective. It takes so many steps on the first coarse level.
  void operator()(std::span<const Fields> fields, int coarse_steps);

  static std::size_t bytes(const Partition& partition, const Layout& layout, int width);
  static std::size_t smoother_bytes(const Partition& partition, int width);  // a part of them

 private:
  // What GCR needs on a coarse level.
  struct Iteration {
    Iteration(const CoarseOperator& op, int width, int steps, GcrProgress* progress);

    CoarseVector residual, direction, image, scratch;
    std::vector<CoarseVector> directions, images;
    Gcr gcr;
    Twists twists{};
  };

  struct Level {
    CoarseVector source, solution;
    std::optional<Iteration> iteration;
  };

  int width() const { return static_cast<int>(members_.size()); }
  void solve(int level, int steps);
  void find_direction(int level);
  void smooth_alone(int member, const Fields& fields) const;
  void smooth_pair(int first_member, std::span<const Fields> fields) const;

  const Hierarchy* hierarchy_;
  std::vector<SchurOperator> members_;
  Buffer unread_progress_{sizeof(GcrProgress)};
  std::vector<Level> levels_;
  Repeated first_level_direction_{[this] { find_direction(0); }};
};

// The steps that the first coarse level should take, after a cycle of `width` members that took `steps`.
int next_coarse_steps(const GcrProgress& progress, int width, int steps);

}  // namespace trefoil::multigrid
