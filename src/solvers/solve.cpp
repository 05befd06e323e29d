#include "solvers/solve.h"

#include <utility>

#include "base/log.h"

namespace trefoil {

void note_rounding_floor() {
  static bool has_warned = false;
  if (std::exchange(has_warned, true)) return;
  log::warning(
      "a solver tolerance is below what double precision can reach, so such solves end at their rounding "
      "floor. Tolerances bound the residual's norm and are not squared: tmLQCD's 1e-22 is 1e-11 here");
}

}  // namespace trefoil
