// Which carrier takes what, and how a job finds out which it can trust.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "communication/carrier.h"

namespace trefoil {

enum class TransportChoice { automatic, peer, device, staged, nccl };

// Seconds on the slowest rank, and bytes a second that a rank sends.
struct RouteTimes {
  double small_exchange;
  double large_exchange;
  double bandwidth;
  double sum;

  // For a stencil on the fine level and one on a coarse level, with a sum.
  double cost() const { return large_exchange + small_exchange + sum; }
};

struct Routes {
  std::shared_ptr<Carrier> near;  // halos inside a node
  std::shared_ptr<Carrier> far;   // halos between nodes, and all sums and gathers; null for a rank left alone
  std::vector<int> nodes;         // by rank
  std::optional<RouteTimes> times{};  // of their trial

  Carrier& to(int rank) const;
  bool work_in_stream() const { return near->works_in_stream() && (!far || far->works_in_stream()); }
  std::string name() const;
};

// Those that start_backend chose; if it chose none, those of a rank left alone.
const Routes& job_routes();
// Collective, since the routes before are closed.
void set_job_routes(Routes routes);

// What the machine has. `mpi_takes_gpu_memory` is empty if MPI cannot say.
struct Offer {
  bool gpu = false;
  bool shared_gpu = false;
  bool nccl = false;
  std::optional<bool> mpi_takes_gpu_memory{};
};

// Besides staging. Throws an InputError for a choice that is not on offer.
std::vector<Transport> transports_to_try(TransportChoice choice, const Offer& offer);

// Collective. Opens, tries and times what the choice allows, and logs it.
Routes find_routes(TransportChoice choice, const Offer& offer);

// Collective. The fastest of the candidates that pass their trial within `seconds` for each stage. A carrier
// that has been part of a failure is not used. `staged` is the last resort, and a rival only if it
// `competes`.
Routes choose_routes(std::span<const Routes> candidates, const Routes& staged, bool competes, double seconds);

}  // namespace trefoil
