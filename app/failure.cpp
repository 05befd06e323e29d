#include "failure.h"

#include <algorithm>

#include "base/log.h"
#include "communication/ranks.h"
#include "communication/roll_call.h"

namespace trefoil {

ExitCode report_failure(ExitCode code, std::string_view message) {
  const Answers failed = roll_call(Trouble::failure);
  if (std::count(failed.begin(), failed.end(), std::nullopt) > 0) {
    end_job(failed, code, fmt::format("rank {}: {}", ranks::rank(), message));
  }
  if (ranks::is_first()) log::error("{}", message);
  return code;
}

}  // namespace trefoil
