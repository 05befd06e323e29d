// A trajectory's record as text and as series.
#pragma once

#include <string>

#include "hmc/parameters.h"
#include "hmc/record.h"
#include "measure/measurement.h"
#include "results/run_file.h"

namespace trefoil {

// Lines of output.data.
std::string output_data_heading(const HmcSpec& spec);
std::string output_data_row(const HmcSpec& spec, const TrajectoryRecord& record);
// The newest heading in the text of an output.data; empty if it has none.
std::string last_output_data_heading(const std::string& text);

std::string log_line(const TrajectoryRecord& record);

void add_series(RunFileUpdate& update, const HmcSpec& spec, const TrajectoryRecord& record);
void add_series(RunFileUpdate& update, const Measurement& measurement);

}  // namespace trefoil
