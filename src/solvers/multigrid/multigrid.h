// A multigrid solver that keeps its own hierarchy fit as the links change.
//
// It is adaptive aggregation multigrid (Babich et al., arXiv:1005.3043; Frommer et al., arXiv:1303.1377).
// Read on in this order: transfer.h, coarse_operator.h, cycle.h, outer_solve.h, null_vectors.h,
// direct_solver.h. This file decides when the vectors are worth their upkeep. All decisions go by iteration
// counts, so every rank and every rerun takes the same ones.
#pragma once

#include <vector>

#include "solvers/multigrid/null_vectors.h"
#include "solvers/solve.h"

namespace trefoil::multigrid {

// Counts since the solver was made.
struct Upkeep {
  int setups = 0;
  int coarsenings = 0;  // for links that had moved
  int refreshes = 0;
  int stalls = 0;
  int fallbacks = 0;
};

// Asks that x be improved until |b - Q x| meets the goal, in double precision.
struct Task {
  SchurOperator q;
  const Spinor* b;
  Spinor* x;
  SolveGoal goal;
  SolverWork* work;
  bool solved = false;
};

// Whether two operators may be members of one batch.
bool go_together(const DiracParameters& a, const DiracParameters& b);

class Multigrid {
 public:
  Multigrid(const Lattice& lattice, const MultigridSettings& settings);

  // From here on, solves give the bits that they would after a set-up from new noise. That noise is always
  // the same, so the last set-up is kept if it was on the present links and nothing has changed it.
  void begin();

  // Up to widest_batch tasks that go together. A slow solve refreshes the vectors, and a stalled one sets up
  // afresh. If it stalls again it is left unsolved, as the same masses then are until the next `begin`.
  void solve(std::span<Task> batch);

  const Upkeep& upkeep() const { return upkeep_; }
  NullVectors& null_vectors() { return null_vectors_; }

  // Device memory: what it keeps, and what a batch of this width takes besides its sources and solutions.
  static std::size_t kept_bytes(const Partition& partition, const Layout& layout);
  static std::size_t solve_bytes(const Partition& partition, const Layout& layout, int width);

 private:
  Multigrid(const Lattice& lattice, const Layout& layout, const MultigridSettings& settings);

  void set_up(const SchurOperator& massless);
  void refresh(const SchurOperator& massless);
  void follow_links(const SchurOperator& massless, bool displaced);
  void note_build(const SchurOperator& massless);
  void note_rate(double rate);
  void solve_and_refresh(std::vector<Task*>& open);

  // What the solves since the last set-up have shown.
  struct Experience {
    double fresh_rate;             // the iterations for each digit that a refresh is expected to bring
    int coarse_steps;              // that the first coarse level needs
    bool just_refreshed = false;   // no rate has been seen since
    double excess_iterations = 0;  // over the fresh rate, since the last refresh
  };

  Hierarchy hierarchy_;
  NullVectors null_vectors_;
  Upkeep upkeep_;
  int attempts_ = 0;        // set-ups since `begin`
  bool untouched_ = false;  // the vectors are those of a first set-up
  std::uint64_t built_version_ = 0;
  DiracParameters built_for_;
  std::vector<DiracParameters> left_to_cg_;
  Experience experience_{};
};

}  // namespace trefoil::multigrid
