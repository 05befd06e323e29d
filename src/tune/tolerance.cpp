#include "tune/tolerance.h"

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "tune/rounding.h"

namespace trefoil::tune {
namespace {

constexpr double reference_tolerance = 1e-9;
constexpr double first_try = 1e-6;
constexpr double loosest_allowed = 1e-4;
constexpr double largest_slack = 1000;
constexpr double largest_change_of_dh = 0.03;
// One trajectory is one draw from a distribution of violations, which must all stay below the bound.
constexpr double share_of_bound = 0.4;
constexpr double largest_loosening = 20;
constexpr double smallest_worthwhile_change = 2;
constexpr int most_tries = 3;

}  // namespace

double matching_tolerance(double error, double largest_error, double tolerance) {
  const double slack = largest_slack * error > largest_error ? largest_error / error : largest_slack;
  return std::min(tidy(slack * tolerance), loosest_allowed);
}

// Both errors are about proportional to the tolerance.
double loosest_tolerance(const Rehearsal& rehearse, double largest_ddh, double tightest) {
  const double exact_dh = rehearse(reference_tolerance, false).dh;
  double tolerance = first_try;
  double passed = 0;
  double failed = INFINITY;
  double ddh_per_tolerance = INFINITY;
  for (int tries = 0; tries < most_tries; ++tries) {
    // In double precision a solve is the same in both directions, and the way back need not be paid for
    // again.
    const bool check = ddh_per_tolerance * tolerance > 0.1 * largest_ddh;
    Probe probe = rehearse(tolerance, check);
    if (check) ddh_per_tolerance = probe.ddh / tolerance;
    probe.ddh = ddh_per_tolerance * tolerance;
    const double change = std::abs(probe.dh - exact_dh) / std::max(1.0, std::abs(exact_dh));
    log::info("force tolerance {:g}: |ddH| up to {:.1e}, and dH changes by {:.1e}", tolerance, probe.ddh,
              change);
    const double load = std::max(probe.ddh / largest_ddh, change / largest_change_of_dh) / share_of_bound;
    if (load <= 1) {
      passed = tolerance;
      tolerance = std::min(tidy(tolerance / std::max(1.5 * load, 1 / largest_loosening)), loosest_allowed);
    } else {
      failed = tolerance;
      tolerance =
          tidy(tolerance / (std::isfinite(load) ? smallest_worthwhile_change * load : largest_loosening));
    }
    if (tolerance < smallest_worthwhile_change * passed || tolerance >= failed || tolerance < tightest) break;
  }
  return std::max(passed > 0 ? passed : tolerance, tightest);
}

}  // namespace trefoil::tune
