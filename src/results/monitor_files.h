// The measurement files of a run's folder, under tmLQCD's names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/history.h"

namespace trefoil {

// One vector of numbers for each measured trajectory, all of one length.
struct Samples {
  std::vector<std::int64_t> trajectories;
  std::vector<std::vector<double>> values;

  Samples from(std::int64_t first) const;
  bool empty() const { return values.empty(); }
};

struct FlowHistory {
  std::vector<double> times;
  Samples energy;  // t^2 E, from the clover
  Samples slope;   // W = t d/dt t^2 E
  History charge;  // at the last flow time
};

// The extreme eigenvalues of a rational monomial's operator, and the range of its approximation.
struct SpectrumHistory {
  std::string name;
  History lowest;
  History highest;
  History lower_bound;
  History upper_bound;
};

struct MonitorFiles {
  // PP(0..T/2), then PA(0..T/2): folded about the source, and averaged over the sources.
  Samples correlators;
  FlowHistory flow;
  std::vector<SpectrumHistory> spectra;
  History reversibility;  // |ddH|
  // Files that are damaged, still being written, or of another shape than most. They are left out.
  std::vector<std::string> notes;
};

MonitorFiles read_monitor_files(const std::filesystem::path& folder);

}  // namespace trefoil
