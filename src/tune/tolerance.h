// The loosest force tolerance that the chain can bear.
#pragma once

#include <functional>

#include "tune/workbench.h"

namespace trefoil::tune {

// The tolerance at which a force with this error is as exact as one with `largest_error` is at `tolerance`.
double matching_tolerance(double error, double largest_error, double tolerance);

// Runs one and the same trajectory at the given force tolerance, with or without the reversibility check.
using Rehearsal = std::function<Probe(double tolerance, bool check_reversibility)>;

// The result keeps |ddH| well below `largest_ddh`, and hardly changes dH. It is at least `tightest`.
double loosest_tolerance(const Rehearsal& rehearse, double largest_ddh, double tightest);

}  // namespace trefoil::tune
