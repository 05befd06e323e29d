// Where the kernels run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace trefoil {

enum class BackendChoice { automatic, cuda, cpu };

// How halos travel between ranks (transport.h).
enum class TransportChoice { automatic, peer, device, staged };

struct BackendOptions {
  BackendChoice choice = BackendChoice::automatic;
  TransportChoice transport = TransportChoice::automatic;
  bool share_gpu = false;
  std::optional<std::int64_t> sites{};  // of the whole lattice; few of them get few threads
};

// Collective. Picks and logs the back end, before any field exists. Until then it is the CPU.
void start_backend(const BackendOptions& options);

bool on_gpu();

// "cuda: NVIDIA H200" or "cpu: 16 threads".
std::string backend_description();

// Memory that this rank's fields can still take.
std::size_t free_memory();

// Waits for all launched work.
void synchronise();

}  // namespace trefoil
