#include "communication/routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/errors.h"
#include "base/log.h"
#include "communication/placement.h"
#include "communication/ranks.h"
#include "communication/route_trial.h"

namespace trefoil {
namespace {

// NCCL takes some tens of seconds to connect a large job.
constexpr double seconds_for_a_stage = 120;

// Never destroyed, since that is collective.
Routes& chosen_routes() {
  static Routes& routes = *new Routes;
  return routes;
}

std::shared_ptr<Carrier> open_carrier(Transport transport, bool peers_span_job) {
  if constexpr (built_with_nccl) {
    if (transport == Transport::nccl) return nccl_carrier(seconds_for_a_stage);
  }
  return transport == Transport::peer ? peer_carrier(peers_span_job) : mpi_carrier(transport);
}

Routes tried(Routes routes, double seconds) {
  log::debug("trying {}", routes.name());
  const RouteTimes& times = routes.times.emplace(try_routes(routes, seconds));
  log::info("route {}: {:.1f} us an exchange, {:.1f} GB/s, {:.1f} us a sum", routes.name(),
            1e6 * times.small_exchange, 1e-9 * times.bandwidth, 1e6 * times.sum);
  return routes;
}

}  // namespace

Carrier& Routes::to(int rank) const { return nodes[rank] == nodes[ranks::rank()] ? *near : *far; }

std::string Routes::name() const {
  const char* inside = trefoil::name(near->transport());
  if (!far || far->transport() == near->transport()) return inside;
  return fmt::format("{} with {}", inside, trefoil::name(far->transport()));
}

const Routes& job_routes() {
  if (!chosen_routes().near)
    chosen_routes() = {peer_carrier(false), nullptr, std::vector<int>(ranks::count())};
  return chosen_routes();
}

void set_job_routes(Routes routes) { std::swap(chosen_routes(), routes); }

std::vector<Transport> transports_to_try(TransportChoice choice, const Offer& offer) {
  switch (choice) {
    case TransportChoice::peer:
      return {Transport::peer};
    case TransportChoice::staged:
      return {};
    case TransportChoice::device:
      if (offer.gpu && !offer.mpi_takes_gpu_memory.value_or(true)) {
        throw InputError("--transport device: this MPI says that it is not CUDA-aware");
      }
      return {Transport::device};
    case TransportChoice::nccl:
      if (!offer.gpu || !offer.nccl) throw InputError("--transport nccl needs a GPU and a build with NCCL");
      return {Transport::nccl};
    case TransportChoice::automatic:
      break;
  }
  if (!offer.gpu) return {Transport::device};
  std::vector<Transport> transports{Transport::peer};
  if (offer.mpi_takes_gpu_memory.value_or(false)) transports.push_back(Transport::device);
  if (offer.nccl && !offer.shared_gpu) transports.push_back(Transport::nccl);
  return transports;
}

// Each carrier is tried alone or with staging before it is tried with another, so that a failure is its own.
Routes find_routes(TransportChoice choice, const Offer& offer) {
  const std::vector<int> nodes = node_numbers(job_seats());
  const bool peers_span_job = std::ranges::max(nodes) == 0 && ranks::count() <= most_peers;
  const auto staging = mpi_carrier(Transport::staged);
  std::shared_ptr<Carrier> peers;
  std::vector<Routes> candidates;
  for (const Transport transport : transports_to_try(choice, offer)) {
    try {
      const auto carrier = open_carrier(transport, peers_span_job);
      const bool needs_partner = transport == Transport::peer && !peers_span_job;
      candidates.push_back({carrier, needs_partner ? staging : carrier, nodes});
      if (peers) candidates.push_back({peers, carrier, nodes});
      if (needs_partner) peers = carrier;
    } catch (const DeviceError& error) {
      if (choice != TransportChoice::automatic) throw;
      log::info("route {}: not available: {}", name(transport), error.what());
    }
  }
  Routes routes = choose_routes(candidates, {staging, staging, nodes}, choice == TransportChoice::automatic,
                                seconds_for_a_stage);
  log::info("taking the route {}; {}", routes.name(),
            routes.work_in_stream() ? "halos and sums are ordered in the stream"
                                    : "the host drives halos and sums");
  return routes;
}

Routes choose_routes(std::span<const Routes> candidates, const Routes& staged, bool competes,
                     double seconds) {
  std::vector<Routes> passed{tried(staged, seconds)};
  if (!competes) passed.clear();

  std::set<const Carrier*> failed;
  const auto is_spoilt = [&](const Routes& routes) {
    return failed.contains(routes.near.get()) || failed.contains(routes.far.get());
  };
  for (const Routes& routes : candidates) {
    if (is_spoilt(routes)) continue;
    try {
      passed.push_back(tried(routes, seconds));
    } catch (const DeviceError& error) {
      log::warning("route {}: not used: {}", routes.name(), error.what());
      failed.insert({routes.near.get(), routes.far.get()});
      failed.erase(staged.far.get());
    }
  }
  std::erase_if(passed, is_spoilt);
  if (passed.empty()) return staged;
  return std::ranges::min(passed, {}, [](const Routes& routes) { return routes.times.value().cost(); });
}

}  // namespace trefoil
