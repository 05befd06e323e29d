#include "failure.h"

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "base/log.h"
#include "communication/ranks.h"

#if TREFOIL_MPI
#include <mpi.h>
#endif

namespace trefoil {
namespace {

constexpr std::chrono::seconds patience{5};

// Tells the other ranks of this one's failure, and returns the ranks that have failed within `patience`.
std::vector<int> failed_ranks() {
  std::vector<int> failed{ranks::rank()};
#if TREFOIL_MPI
  constexpr int failure_tag = 32767;  // the largest that every MPI has
  for (int other = 0; other < ranks::count(); ++other) {
    if (other == ranks::rank()) continue;
    MPI_Request request{};
    MPI_Isend(nullptr, 0, MPI_BYTE, other, failure_tag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (std::ssize(failed) < ranks::count() && std::chrono::steady_clock::now() < deadline) {
    int arrived = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, failure_tag, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, failure_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    failed.push_back(status.MPI_SOURCE);
  }
#endif
  return failed;
}

}  // namespace

ExitCode report_failure(ExitCode code, std::string_view message) {
  const std::vector<int> failed = failed_ranks();
  if (std::ssize(failed) == ranks::count()) {
    if (ranks::is_first()) log::error("{}", message);
    return code;
  }
  // The lowest rank that failed speaks for the others, and ends them while they sleep.
  if (std::ranges::min(failed) != ranks::rank()) std::this_thread::sleep_for(2 * patience);
  log::error("rank {}: {}", ranks::rank(), message);
  ranks::abort(static_cast<int>(code));
}

}  // namespace trefoil
