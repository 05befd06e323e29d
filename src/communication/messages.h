// Messages between two ranks, several under way at once.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <optional>

namespace trefoil {

// Whether MPI takes GPU memory; nothing if it cannot say.
std::optional<bool> mpi_takes_gpu_memory();

// Sizes are rounded up to whole words of 4 bytes, so that a message may pass 2 GB.
class Messages {
 public:
  Messages();
  ~Messages();
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;

  void send(const void* data, std::size_t bytes, int to, int tag);
  void receive(void* data, std::size_t bytes, int from, int tag);

  // Waits for one more message to arrive, and returns its tag. When none is left, waits until all that were
  // sent have gone, and returns nothing.
  std::optional<int> next_arrival();

  // From any thread: next_arrival waits no more, and leaves what is under way to itself.
  void abandon() { abandoned_ = true; }

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace trefoil
