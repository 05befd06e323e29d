// Means at the target of a reweighting, and whether its weights can carry them.
#pragma once

#include "analysis/ensemble/summary.h"

namespace trefoil::analysis {

void add_reweighted(Summary& summary, const Ensemble& ensemble, const CommonSeries& reweighting,
                    const ReportOptions& options);

}  // namespace trefoil::analysis
