// Which plots a report gets.
#pragma once

#include <string>
#include <vector>

#include "analysis/ensemble/report.h"
#include "analysis/page/plot.h"

namespace trefoil::analysis {

struct Section {
  std::string title;
  std::vector<Plot> plots;
};

// Only plots and sections for which there are data.
std::vector<Section> plan_figures(const Report& report);

}  // namespace trefoil::analysis
