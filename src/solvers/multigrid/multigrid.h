// A multigrid solver that keeps its own hierarchy fit as the links change.
#pragma once

#include <vector>

#include "solvers/multigrid/null_vectors.h"
#include "solvers/solve.h"

namespace trefoil::multigrid {

// Counts since the solver was made.
struct Upkeep {
  int setups = 0;
  int refreshes = 0;
  int stalls = 0;
  int fallbacks = 0;
};

// All decisions go by iteration counts, so every rank and every rerun takes the same ones.
class Multigrid {
 public:
  Multigrid(const Lattice& lattice, const MultigridSettings& settings);

  // The next solve starts from new noise, which depends on `number` alone.
  void begin(std::int64_t number);

  // Improves x until |b - Q x| <= bound in double precision. A slow solve refreshes the vectors, and a
  // stalled one sets up afresh. If it stalls again this returns false, and does so at once for the same
  // masses until the next `begin`.
  bool solve(const SchurOperator& q, const Spinor& b, Spinor& x, const SolveGoal& goal, SolverWork& work);

  const Upkeep& upkeep() const { return upkeep_; }
  NullVectors& null_vectors() { return null_vectors_; }

  // Device memory: what it keeps, and what a solve takes besides.
  static std::size_t kept_bytes(const Partition& partition, const Layout& layout);
  static std::size_t solve_bytes(const Partition& partition);

 private:
  Multigrid(const Lattice& lattice, const Layout& layout, const MultigridSettings& settings);

  void set_up(const SchurOperator& massless);
  void refresh(const SchurOperator& massless);
  void follow_links(const SchurOperator& massless);
  void build(const SchurOperator& massless);
  void note_rate(double rate);
  bool solve_and_refresh(const SchurOperator& q, const Spinor& b, Spinor& x, double source_norm,
                         const SolveGoal& goal, SolverWork& work);

  Hierarchy hierarchy_;
  NullVectors null_vectors_;
  Upkeep upkeep_;
  std::int64_t number_ = 0;
  int attempts_ = 0;  // set-ups since `begin`
  std::uint64_t built_version_ = 0;
  DiracParameters built_for_;
  std::vector<DiracParameters> left_to_cg_;
  double fresh_rate_ = 0;         // the iterations for each digit that a refresh is expected to bring
  bool just_refreshed_ = false;   // no rate has been seen since
  double excess_iterations_ = 0;  // over the fresh rate, since the last refresh
};

}  // namespace trefoil::multigrid
