// Which plots a run gets.
#pragma once

#include <string>
#include <vector>

#include "analysis/report/plot.h"
#include "analysis/report/summary.h"

namespace trefoil::analysis {

struct Section {
  std::string title;
  std::vector<Plot> plots;
};

// Only plots and sections for which there are data.
std::vector<Section> plan_figures(const RunData& run, const Summary& summary);

}  // namespace trefoil::analysis
