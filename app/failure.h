// Ends a job after an error on any of its ranks.
#pragma once

#include <string_view>

#include "base/errors.h"

namespace trefoil {

// Logs the error once for the whole job. If every rank has failed it returns the exit code; if some have not,
// they would wait for ever, so it aborts them all.
ExitCode report_failure(ExitCode code, std::string_view message);

}  // namespace trefoil
