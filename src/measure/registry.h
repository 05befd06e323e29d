// What follows from the list of all kinds of monitor.
#pragma once

#include <optional>
#include <string_view>

#include "measure/monitor.h"

namespace trefoil {

// The section `monitor`. Monitors that never run are dropped as they are read.
config::Binding monitor_keys(MonitorList& monitors, const MonitorContext& context);

struct MonitorFile {
  std::string key;  // of the kind
  bool is_named;    // written by a monitor with a name
  bool of_start_field;
  std::optional<std::int64_t> trajectory;  // none for a file that gains rows
};

// Nothing for a name that no monitor writes, such as that of a user's copy.
std::optional<MonitorFile> identify_monitor_file(const std::string& name);

// Whether the rows of this series carry the number of the trajectory before the one that wrote them.
bool is_series_of_start_field(std::string_view series);

}  // namespace trefoil
