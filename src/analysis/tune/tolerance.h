// The loosest force tolerance that the chain can bear.
#pragma once

#include <functional>

#include "analysis/tune/workbench.h"

namespace trefoil::tune {

// Runs one and the same trajectory at the given force tolerance, with or without the reversibility check.
using Rehearsal = std::function<Probe(double tolerance, bool check_reversibility)>;

// The result keeps |ddH| well below `largest_ddh`, and hardly changes dH. It is at least `tightest`.
double loosest_tolerance(const Rehearsal& rehearse, double largest_ddh, double tightest);

}  // namespace trefoil::tune
