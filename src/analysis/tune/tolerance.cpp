#include "analysis/tune/tolerance.h"

#include <algorithm>
#include <cmath>

#include "analysis/tune/rounding.h"
#include "platform/log.h"

namespace trefoil::tune {
namespace {

constexpr double reference_tolerance = 1e-9;
constexpr double first_try = 1e-6;
constexpr double loosest_allowed = 1e-4;
constexpr double largest_change_of_dh = 0.03;
// One trajectory is one draw from a distribution of violations, which must all stay below the bound.
constexpr double share_of_bound = 0.4;
constexpr double largest_loosening = 10;
constexpr double smallest_worthwhile_change = 2;
constexpr int most_tries = 4;

}  // namespace

// Both errors are about proportional to the tolerance.
double loosest_tolerance(const Rehearsal& rehearse, double largest_ddh, double tightest) {
  const double exact_dh = rehearse(reference_tolerance, false).dh;
  double tolerance = first_try;
  double passed = 0;
  for (int tries = 0; tries < most_tries; ++tries) {
    const Probe probe = rehearse(tolerance, true);
    const double change = std::abs(probe.dh - exact_dh) / std::max(1.0, std::abs(exact_dh));
    log::info("force tolerance {:g}: |ddH| {:.1e}, and dH changes by {:.1e}", tolerance, probe.ddh, change);
    const double load = std::max(probe.ddh / largest_ddh, change / largest_change_of_dh) / share_of_bound;
    if (load <= 1) {
      passed = tolerance;
      tolerance = std::min(tidy(tolerance / std::max(1.5 * load, 1 / largest_loosening)), loosest_allowed);
    } else {
      tolerance =
          tidy(tolerance / (std::isfinite(load) ? smallest_worthwhile_change * load : largest_loosening));
    }
    if (tolerance < smallest_worthwhile_change * passed || tolerance < tightest) break;
  }
  return std::max(passed > 0 ? passed : tolerance, tightest);
}

}  // namespace trefoil::tune
