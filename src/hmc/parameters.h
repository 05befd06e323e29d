// The action and the integrator, as plain values.
#pragma once

#include <any>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "dirac/parameters.h"
#include "gauge/parameters.h"
#include "solvers/parameters.h"

namespace trefoil {

class TermType;
extern const TermType* const gauge_type;
extern const TermType* const det_type;
extern const TermType* const ratio_type;
extern const TermType* const rational_type;
extern const TermType* const correction_type;

// One term of the action. Its type says which of these it uses.
struct MonomialSpec {
  const TermType* type = det_type;
  std::string name{};  // unique
  // A correction has no force, but its level still sets its place in the order of the heat baths.
  int level = 0;
  Quark quark{};
  Quark denominator{};          // ratio; the same as `quark` for a split in rho
  std::array<double, 2> rho{};  // det: rho[0]; ratio: numerator and denominator. In units of 2 kappa mu
  std::array<int, 2> poles{};   // rational: first and last, inclusive; 0 is the largest shift
  bool trace_log = false;       // carries the even-site determinant of its quark
  SolverSettings solver{};
  // rational: its forces are fixed polynomials for a spectrum of Q Q^+ in this interval
  std::optional<std::array<double, 2>> polynomial{};
  std::any own{};  // parameters that only its type knows
};

enum class Scheme { leapfrog, two_mn, two_mn_fg, two_mn_position, omf4, abadaba, tapered, tapered_fg };

constexpr bool has_lambda(Scheme scheme) {
  return scheme == Scheme::two_mn || scheme == Scheme::two_mn_fg || scheme == Scheme::two_mn_position;
}
constexpr bool has_force_gradient(Scheme scheme) {
  return scheme == Scheme::two_mn_fg || scheme == Scheme::abadaba || scheme == Scheme::tapered_fg;
}
constexpr bool is_tapered(Scheme scheme) { return scheme == Scheme::tapered || scheme == Scheme::tapered_fg; }
constexpr bool begins_with_drift(Scheme scheme) {
  return scheme == Scheme::two_mn_position || scheme == Scheme::abadaba || is_tapered(scheme);
}
constexpr int fewest_steps(Scheme scheme) { return is_tapered(scheme) ? 6 : 1; }

struct IntegratorLevel {
  Scheme scheme = Scheme::two_mn;
  int steps = 1;  // for each call from the level above
  double lambda = 0.1931833275037836;

  bool operator==(const IntegratorLevel&) const = default;
};

struct Integrator {
  double length = 1;
  std::vector<IntegratorLevel> levels;  // innermost first

  bool operator==(const Integrator&) const = default;
};

struct HmcSpec {
  GaugeAction gauge;
  MonomialSpec gauge_term{gauge_type, "gauge"};
  std::array<double, 4> theta{0, 0, 0, 1};  // quark boundary angles over pi, for x, y, z, t
  std::vector<MonomialSpec> monomials;
  Integrator integrator;
  MultigridSettings multigrid;
};

}  // namespace trefoil
