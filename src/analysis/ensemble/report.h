// All that `trefoil report` has to say about some folders.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/ensemble/scan.h"

namespace trefoil::analysis {

// Of what --json prints.
constexpr int report_format_version = 1;

struct Report {
  std::vector<Ensemble> ensembles;
  std::vector<Summary> summaries;  // one for each
  std::optional<Scan> scan;
  Findings findings;  // warnings first

  // Which trajectories the means of an ensemble are over, in a sentence for each chain.
  std::string describe_cuts(std::size_t ensemble) const;
  bool has_several_chains() const { return ensembles.size() > 1 || ensembles.front().replicas.size() > 1; }
};

Report make_report(std::vector<ChainData> folders, const ReportOptions& options);

std::string report_text(const Report& report);
std::string report_json(const Report& report);

// With U+FFFD in the place of control characters and of bytes that are no UTF-8, as a folder's name may hold.
std::string printable(const std::string& text);

}  // namespace trefoil::analysis
