// What a solve is asked for, and what it reports.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "device/backend.h"
#include "dirac/parameters.h"
#include "solvers/parameters.h"

namespace trefoil {

struct SolverWork {
  std::int64_t iterations = 0;
  std::int64_t solves = 0;
  double worst_residual = 0;  // true |r|/|b|
  double seconds = 0;

  void add_solve(double residual) {
    ++solves;
    worst_residual = std::max(worst_residual, residual);
  }
};

// Extreme Ritz values of the unscaled Q Q^+. They lie inside its spectrum.
struct SpectralRange {
  double low = 0;
  double high = 0;

  SpectralRange joined(const SpectralRange& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool lies_in(const RationalRange& range) const {
    return low >= range.lowest_allowed() && high <= range.high;
  }
};

// That of Gaussian noise on the odd sites: 12 components each, of variance 1.
inline double usual_source_norm(std::int64_t volume) { return std::sqrt(6 * static_cast<double>(volume)); }

// A lower bound for one flavour's Q, from its twist.
inline double least_singular_value(const DiracParameters& quark) {
  return quark.twist * quark.rho >= 0 ? std::abs(quark.twist + quark.rho) : 0;
}

// No residual in double precision is smaller than this, relative to its source.
constexpr double smallest_residual = std::numeric_limits<double>::epsilon();

// For a solver that ends at its rounding floor, short of the tolerance. Only a job's first call warns.
void note_rounding_floor();

struct SolveGoal {
  double tolerance;
  bool relative;
  int max_iterations;
  SolverMethod method;
  Precision precision;
  bool shortcuts;
  bool displaced = false;  // the links differ from those of the last solve by a force gradient only

  SolveGoal(const SolverSettings& settings, double tolerance_to_meet)
      : tolerance(tolerance_to_meet),
        relative(settings.relative),
        max_iterations(settings.max_iterations),
        method(settings.method),
        precision(settings.inner_precision(on_gpu())),
        shortcuts(settings.shortcuts) {}

  // The bound on |r| for a source of this norm.
  double bound(double source_norm) const {
    const double asked = relative ? tolerance * source_norm : tolerance;
    if (asked < smallest_residual * source_norm) note_rounding_floor();
    return std::max(asked, smallest_residual * source_norm);
  }

  SolveGoal with_bound(double residual) const {
    SolveGoal goal = *this;
    goal.tolerance = residual;
    goal.relative = false;
    return goal;
  }
};

}  // namespace trefoil
