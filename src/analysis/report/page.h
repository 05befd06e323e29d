// The report as one HTML file, with no script and nothing to fetch.
#pragma once

#include <string>
#include <vector>

#include "analysis/report/findings.h"

namespace trefoil::analysis {

std::string report_page(const RunData& run, const Summary& summary, const std::vector<Finding>& findings);

}  // namespace trefoil::analysis
