#pragma once

#include <cmath>

#include "lattice/linear_algebra.h"
#include "reference/transfer.h"
#include "solvers/quark_solver.h"

namespace trefoil::multigrid {

// Near the critical mass of the fields below.
constexpr DiracParameters light{0.15, 1.0, 0.002, 0, 0, 1};

struct Case {
  Extents size{4, 4, 4, 4};
  MultigridSettings settings{};
  std::array<bool, 4> halos{};
};

struct TestProblem {
  explicit TestProblem(const Case& shape = {})
      : links(reference::random_links(shape.size, 0.25, 31)),
        lattice(reference::partition_for_ranks(shape.size), shape.halos),
        solver(gauge, {0, 0, 0, 1}, shape.settings) {}

  Spinor noise(std::uint64_t seed = 32) const {
    return reference::to_device(lattice, reference::random_quarks(links.size, 1, seed), Parity::odd);
  }

  reference::Links links;
  Lattice lattice;
  GaugeField gauge = reference::to_device(lattice, links);
  QuarkSolver solver;
};

inline SolveGoal goal_for(SolverMethod method, double tolerance) {
  SolverSettings settings;
  settings.method = method;
  return {settings, tolerance};
}

// |b - Q x| / |b|
inline double relative_residual(const SchurOperator& q, const Spinor& b, const Spinor& x) {
  Spinor r = q(x);
  add(r, -1, b);
  return std::sqrt(norm2(r) / norm2(b));
}

}  // namespace trefoil::multigrid
