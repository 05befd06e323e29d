// The monitors, as plain values. A monitor runs in the trajectories whose number its `every` divides; 0 is
// never.
#pragma once

#include <cstdint>
#include <vector>

#include "hmc/parameters.h"

namespace trefoil {

constexpr bool is_due(int every, std::int64_t trajectory) { return every > 0 && trajectory % every == 0; }

// The extreme eigenvalues of one rational operator.
struct SpectrumSeries {
  int every = 0;
  Quark quark;   // has a rational range
  int file = 0;  // NN of monomial-NN.data
};

struct SpectrumMonitor {
  int every = 0;  // only the default for the series, each of which holds its own
  std::vector<SpectrumSeries> series;
};

// Correlators take a time slice for each source, the pion norm a slice in z.
struct CorrelatorMonitor {
  int every = 0;
  Quark quark;  // not a doublet
  int samples = 1;
  bool all_time_slices = false;
  SolverSettings solver;  // solves stop at the action tolerance
};

struct PionNormMonitor {
  int every = 0;
  Quark quark;  // not a doublet
  SolverSettings solver;
  bool before_correlators = false;  // draws its slice first when both are due
};

struct FlowMonitor {
  int every = 0;
  double step = 0.01;
  double max_time = 9.99;
};

struct PolyakovMonitor {
  int every = 0;
  int direction = time_direction;  // 2 (z) or 3 (t), which tmLQCD's files call 3 and 0
};

struct MonitorSettings {
  int forces_every = 0;
  int reversibility_every = 0;
  int oriented_plaquettes_every = 0;
  SpectrumMonitor spectrum;
  CorrelatorMonitor correlators;
  PionNormMonitor pion_norm;
  FlowMonitor flow;
  std::vector<PolyakovMonitor> polyakov;  // at most one for each direction
};

}  // namespace trefoil
