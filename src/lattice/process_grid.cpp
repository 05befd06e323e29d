#include "lattice/process_grid.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <string>
#include <utility>

#include "base/errors.h"
#include "communication/placement.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

// Relative cost of a face site. Faces in t and z are long runs of memory; those in x are single sites.
constexpr std::array<std::int64_t, 4> face_cost{40, 24, 21, 20};
// NVLink between two A100 is four to eight times as fast as a GPU's share of the network.
constexpr std::int64_t network_cost = 6;

int local_unit(const GridRequest& request, int mu) { return std::lcm(2, request.block[mu]); }

bool splits_evenly(const GridRequest& request, int mu, int parts) {
  return parts >= 1 && request.global[mu] >= 1 &&
         request.global[mu] % (std::int64_t{parts} * local_unit(request, mu)) == 0;
}

// The cost of the faces that the slowest rank sends.
std::int64_t halo_cost(const GridRequest& request, const Extents& grid) {
  const auto node = [&](int rank) { return rank / request.ranks_per_node; };
  std::int64_t worst = 0;
  for (Partition part{request.global, grid, 0}; part.rank < request.ranks; ++part.rank) {
    std::int64_t cost = 0;
    for (int mu = 0; mu < 4; ++mu) {
      if (grid[mu] == 1) continue;
      const std::int64_t face = volume(part.local()) / part.local()[mu] * face_cost[mu];
      for (const int step : {-1, 1}) {
        cost += node(part.neighbour(mu, step)) == node(part.rank) ? face : network_cost * face;
      }
    }
    worst = std::max(worst, cost);
  }
  return worst;
}

// Appends every way to spread `ranks` over the directions from mu on.
void collect_grids(const GridRequest& request, Extents grid, int mu, int ranks, std::vector<Extents>& found) {
  if (mu == 4) {
    if (ranks == 1) found.push_back(grid);
    return;
  }
  for (grid[mu] = 1; grid[mu] <= std::min(ranks, request.global[mu]); ++grid[mu]) {
    if (ranks % grid[mu] == 0 && splits_evenly(request, mu, grid[mu])) {
      collect_grids(request, grid, mu + 1, ranks / grid[mu], found);
    }
  }
}

std::vector<Extents> grids_of(const GridRequest& request, int ranks) {
  std::vector<Extents> found;
  collect_grids(request, {}, 0, ranks, found);
  return found;
}

std::string bracketed(const Extents& e) { return fmt::format("[{}]", fmt::join(e, ", ")); }

std::string rank_count_text(int ranks) { return fmt::format("{} rank{}", ranks, ranks == 1 ? "" : "s"); }

std::string divisibility_rule(const GridRequest& request) {
  if (volume(request.block) == 1) return "every local extent must be even";
  return "every local extent must be even and a multiple of the multigrid block " + bracketed(request.block);
}

// The rank counts next to the job's that have a grid.
std::string rank_count_advice(const GridRequest& request) {
  std::vector<int> counts;
  for (const int step : {-1, 1}) {
    for (int ranks = request.ranks + step; ranks >= 1 && ranks <= 2 * request.ranks; ranks += step) {
      if (grids_of(request, ranks).empty()) continue;
      counts.push_back(ranks);
      break;
    }
  }
  if (counts.empty()) return "No number of ranks fits.";
  return fmt::format("The nearest rank counts that fit: {}.", fmt::join(counts, ", "));
}

std::string grid_advice(const GridRequest& request, const std::vector<Extents>& grids) {
  if (grids.empty()) return rank_count_advice(request);
  constexpr std::size_t most_listed = 12;
  std::vector<std::string> names(std::min(grids.size(), most_listed));
  std::transform(grids.begin(), grids.begin() + std::ssize(names), names.begin(), bracketed);
  if (grids.size() > names.size()) names.push_back(fmt::format("and {} more", grids.size() - names.size()));
  return fmt::format("Grids that fit {}, best first: {}.", rank_count_text(request.ranks),
                     fmt::join(names, ", "));
}

}  // namespace

std::vector<Extents> fitting_grids(const GridRequest& request) {
  std::vector<std::pair<std::int64_t, Extents>> costed;
  for (const Extents& grid : grids_of(request, request.ranks)) {
    costed.emplace_back(halo_cost(request, grid), grid);
  }
  std::sort(costed.begin(), costed.end());
  std::vector<Extents> grids(costed.size());
  std::transform(costed.begin(), costed.end(), grids.begin(), [](const auto& c) { return c.second; });
  return grids;
}

Extents choose_grid(const GridRequest& request, const std::optional<Extents>& given) {
  const std::vector<Extents> grids = fitting_grids(request);
  if (!given) {
    if (!grids.empty()) return grids.front();
    throw InputError(fmt::format("the lattice {} cannot be shared among {}: {}. {}",
                                 bracketed(request.global), rank_count_text(request.ranks),
                                 divisibility_rule(request), rank_count_advice(request)));
  }
  if (std::find(grids.begin(), grids.end(), *given) != grids.end()) return *given;
  const std::string reason =
      volume(*given) == request.ranks
          ? fmt::format("does not fit the lattice {}: {}", bracketed(request.global),
                        divisibility_rule(request))
          : fmt::format("has {} blocks, but the job has {}", volume(*given), rank_count_text(request.ranks));
  throw InputError(
      fmt::format("lattice.ranks: {} {}. {}", bracketed(*given), reason, grid_advice(request, grids)));
}

Partition job_partition(const Extents& global, const std::optional<Extents>& given, const Extents& block) {
  const GridRequest request{global, ranks::count(), ranks_per_node(job_seats()), block};
  return {global, choose_grid(request, given), ranks::rank()};
}

}  // namespace trefoil
