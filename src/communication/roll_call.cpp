#include "communication/roll_call.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/log.h"
#include "communication/ranks.h"
#include "device/backend.h"

#if TREFOIL_MPI
#include <mpi.h>
#endif

namespace trefoil {
namespace {

constexpr std::chrono::seconds time_to_answer{5};

}  // namespace

#if TREFOIL_MPI

bool is_called(Trouble trouble) {
  use_backend_on_this_thread();
  int arrived = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, static_cast<int>(trouble), MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
  return arrived != 0;
}

Answers roll_call(Trouble trouble, int answer) {
  use_backend_on_this_thread();
  const int tag = static_cast<int>(trouble);
  static thread_local int sent = 0;  // outlives the call, as a send to a dead rank never ends
  sent = answer;
  Answers answers(ranks::count());
  answers[ranks::rank()] = answer;
  for (int other = 0; other < ranks::count(); ++other) {
    if (other == ranks::rank()) continue;
    MPI_Request request{};
    MPI_Isend(&sent, 1, MPI_INT, other, tag, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
  }
  const auto deadline = std::chrono::steady_clock::now() + time_to_answer;
  for (int heard = 1; heard < ranks::count() && std::chrono::steady_clock::now() < deadline;) {
    if (!is_called(trouble)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    int theirs = 0;
    MPI_Status status{};
    MPI_Recv(&theirs, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &status);
    answers[status.MPI_SOURCE] = theirs;
    ++heard;
  }
  return answers;
}

#else

bool is_called(Trouble /*trouble*/) { return false; }
Answers roll_call(Trouble /*trouble*/, int answer) { return {answer}; }

#endif

void end_job(const Answers& answers, ExitCode code, std::string_view message) {
  if (std::count(answers.begin(), answers.begin() + ranks::rank(), std::nullopt) < ranks::rank()) {
    std::this_thread::sleep_for(2 * time_to_answer);
  }
  log::error("{}", message);
  ranks::abort(static_cast<int>(code));
}

}  // namespace trefoil
