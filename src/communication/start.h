// The start of a job: each rank takes a back end, and a way to reach the others.
#pragma once

#include <cstdint>
#include <optional>

#include "communication/routes.h"

namespace trefoil {

enum class BackendChoice { automatic, cuda, cpu };

struct BackendOptions {
  BackendChoice choice = BackendChoice::automatic;
  TransportChoice transport = TransportChoice::automatic;
  bool share_gpu = false;
  std::optional<std::int64_t> sites{};  // of the whole lattice; few of them get few threads
  bool through_self = false;  // a lone rank takes the whole path of many: it sends its sums to itself
};

// Collective. Picks and logs the back end, before any field exists. Until then it is the CPU.
void start_backend(const BackendOptions& options);

}  // namespace trefoil
