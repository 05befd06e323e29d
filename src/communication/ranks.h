// The processes of a job. Without MPI, or when not started by an MPI launcher, there is one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace trefoil::ranks {

// Keeps MPI and the watchdog running for its lifetime.
class World {
 public:
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;
};

int rank();
int count();
inline bool is_first() { return rank() == 0; }

// Whether MPI allows calls from a second thread, which must first call use_backend_on_this_thread().
bool threads_may_communicate();

// Collective operations.
void barrier();
void sum(std::span<std::int64_t> values);
double max(double value);
void broadcast(std::span<std::byte> bytes, int root = 0);
void broadcast(std::string& text, int root = 0);
std::vector<std::byte> all_gather_bytes(std::span<const std::byte> mine);

// If `work` throws a DeviceError on any rank, all throw that of the lowest such rank.
void together(const std::function<void()>& work);

template <class Plain>
Plain broadcast_value(Plain value, int root = 0) {
  broadcast(std::as_writable_bytes(std::span(&value, 1)), root);
  return value;
}

template <class Plain>
std::vector<Plain> all_gather(const Plain& mine) {
  const auto bytes = all_gather_bytes(std::as_bytes(std::span(&mine, 1)));
  std::vector<Plain> all(count());
  std::copy(bytes.begin(), bytes.end(), std::as_writable_bytes(std::span(all)).begin());
  return all;
}

// Ends every rank of the job with this exit code.
[[noreturn]] void abort(int exit_code);

}  // namespace trefoil::ranks
