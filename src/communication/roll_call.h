// How ranks that cannot go on find each other. Nothing here waits for a rank for ever.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/errors.h"

namespace trefoil {

// MPI tags, from the largest that every MPI has.
enum class Trouble { failure = 32767, stall = 32766 };

// Whether another rank has begun a roll call.
bool is_called(Trouble trouble);

// By rank; nothing for one that has not joined.
using Answers = std::vector<std::optional<int>>;

// Sends `answer` to all ranks, and listens for some seconds. Once in a job for each kind of trouble.
Answers roll_call(Trouble trouble, int answer = 0);

// The lowest rank that answered logs the message and ends all ranks. The others do so only if it fails to.
[[noreturn]] void end_job(const Answers& answers, ExitCode code, std::string_view message);

}  // namespace trefoil
