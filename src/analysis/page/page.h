// The report as one HTML file, with no script and nothing to fetch.
#pragma once

#include <string>

#include "analysis/ensemble/report.h"

namespace trefoil::analysis {

std::string report_page(const Report& report);

}  // namespace trefoil::analysis
