// The measurement files of a run's folder, under the names and in the layouts of any version of tmLQCD.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "results/history.h"

namespace trefoil {

// The gradient flow of one configuration.
struct FlowCurves {
  std::vector<double> times;   // ascending
  std::vector<double> energy;  // t^2 E, from the clover
  std::vector<double> slope;   // W = t d/dt t^2 E
  std::vector<double> charge;  // empty if it was not measured
};

using Flows = std::map<std::int64_t, FlowCurves>;  // by trajectory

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
  Flows flows;
  std::vector<SpectrumHistory> spectra;
  History reversibility;                         // |ddH|
  std::vector<double> unnumbered_reversibility;  // tmLQCD gave no trajectory until 2016
  std::vector<std::string> notes;                // the files and lines that are left out
};

MonitorFiles read_monitor_files(const std::filesystem::path& folder);

}  // namespace trefoil
