// Answers, in words, to what the keeper of an ensemble asks each day.
#pragma once

#include <string>
#include <vector>

#include "analysis/report/summary.h"

namespace trefoil::analysis {

enum class Status { warning, note, ok };

struct Finding {
  Status status;
  std::string topic;
  std::string text;
};

// Warnings first.
std::vector<Finding> examine(const RunData& run, const Summary& summary);

std::string_view status_name(Status status);

// The means and the findings, for the terminal.
std::string format_report(const RunData& run, const Summary& summary, const std::vector<Finding>& findings);

}  // namespace trefoil::analysis
