#include "communication/ranks.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/errors.h"
#include "base/log.h"
#include "base/pulse.h"
#include "communication/routes.h"
#include "communication/watchdog.h"

#if TREFOIL_MPI
#include <mpi.h>
#endif

namespace trefoil::ranks {
namespace {

int this_rank = 0;
int rank_count = 1;
bool has_thread_support = true;

}  // namespace

int rank() { return this_rank; }
int count() { return rank_count; }
bool threads_may_communicate() { return has_thread_support; }

void broadcast(std::string& text, int root) {
  text.resize(broadcast_value(text.size(), root));
  broadcast(std::as_writable_bytes(std::span(text)), root);
}

void together(const std::function<void()>& work) {
  std::string failure;
  try {
    work();
  } catch (const DeviceError& error) {
    failure = error.what();
  }
  const int first_failed = count() - static_cast<int>(max(failure.empty() ? 0 : count() - rank()));
  if (first_failed == count()) return;
  broadcast(failure, first_failed);
  throw DeviceError(failure);
}

#if TREFOIL_MPI

namespace {

// A lone process leaves MPI alone: login nodes often cannot start it.
bool started_by_launcher() {
  constexpr std::array names{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PMI_SIZE"};
  return std::ranges::any_of(names, [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace

World::World() {
  if (!started_by_launcher()) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &this_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
  if (rank_count == 1) return;
  has_thread_support = provided == MPI_THREAD_MULTIPLE;
  if (!is_first()) log::keep_to_errors();
  watchdog::start();
}

World::~World() {
  set_job_routes({});
  barrier();  // the last wait that the watchdog can see
  if (rank_count > 1) watchdog::stop();
  if (started_by_launcher()) MPI_Finalize();
}

void barrier() {
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  if (rank_count > 1) MPI_Barrier(MPI_COMM_WORLD);
}

void sum(std::span<std::int64_t> values) {
  if (rank_count == 1) return;
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM,
                MPI_COMM_WORLD);
}

double max(double value) {
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  if (rank_count > 1) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

void broadcast(std::span<std::byte> bytes, int root) {
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  if (rank_count > 1) MPI_Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, root, MPI_COMM_WORLD);
}

std::vector<std::byte> all_gather_bytes(std::span<const std::byte> mine) {
  if (rank_count == 1) return {mine.begin(), mine.end()};
  std::vector<std::byte> all(mine.size() * rank_count);
  const int size = static_cast<int>(mine.size());
  const pulse::Waiting waiting(pulse::Awaited::ranks);
  MPI_Allgather(mine.data(), size, MPI_BYTE, all.data(), size, MPI_BYTE, MPI_COMM_WORLD);
  return all;
}

void abort(int exit_code) {
  if (rank_count > 1) MPI_Abort(MPI_COMM_WORLD, exit_code);
  std::_Exit(exit_code);
}

#else

World::World() = default;
World::~World() { set_job_routes({}); }
void barrier() {}
void sum(std::span<std::int64_t> /*values*/) {}
double max(double value) { return value; }
void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) {}
std::vector<std::byte> all_gather_bytes(std::span<const std::byte> mine) {
  return {mine.begin(), mine.end()};
}
void abort(int exit_code) { std::_Exit(exit_code); }

#endif

}  // namespace trefoil::ranks
