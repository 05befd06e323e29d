// The gradient flow: its scales, and the flows of an ensemble on common flow times.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/gamma_method.h"
#include "results/monitor_files.h"

namespace trefoil::analysis {

// t0 and w0^2 are the flow times at which t^2 E and W reach this value.
constexpr double flow_reference = 0.3;

// NaN if the curve does not rise through it.
Derived flow_time_at_reference(std::span<const double> times, std::span<const Derived> curve);

struct CommonFlow {
  std::vector<double> times;
  double charge_time = 0;
  // By replica.
  std::vector<Samples> energy;
  std::vector<Samples> slope;
  std::vector<History> charge;
  std::vector<std::string> notes;  // the flows that are left out
};

// The times are those of most flows, and others are interpolated to them. A shorter flow counts if it gets
// well past both scales, and the times then end with it.
CommonFlow on_common_times(std::span<const Flows* const> replicas);

}  // namespace trefoil::analysis
