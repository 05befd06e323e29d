// Messages between two ranks, several under way at once.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

namespace trefoil {

// Whether MPI takes GPU memory; nothing if it cannot say.
std::optional<bool> mpi_takes_gpu_memory();

// False once MPI has been shut down.
bool messages_can_travel();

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

  void finish() {
    while (next_arrival()) {
    }
  }

 private:
  struct Requests;
  std::unique_ptr<Requests> requests_;
};

}  // namespace trefoil
