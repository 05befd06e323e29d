#include "run/resources.h"

#include "communication/carrier.h"
#include "dirac/dirac_fields.h"
#include "lattice/process_grid.h"
#include "lattice/reorder.h"
#include "random/noise_kernels.h"
#include "solvers/multigrid/multigrid.h"

namespace trefoil {
namespace {

// The trajectory and the monitors take turns, and so do saving the links and drawing RANLUX's numbers.
WorkSpace job_space(const Input& input, const RankShape& rank) {
  TrajectoryRequest checks;
  for (const auto& monitor : input.monitors) monitor->ask(checks);
  WorkSpace space = input.makes_chain ? trajectory_space(input.hmc, checks, rank) : WorkSpace{};
  for (const auto& monitor : input.monitors) space.include(monitor->work_space(rank, input.monitors));
  const std::size_t sites = rank.sites();
  space.include({LinkView::Storage::site_bytes * std::min<std::size_t>(sites, sites_per_piece)});
  if (input.random.generator == Generator::ranlux) {
    const bool is_hot = input.run.start.kind == StartKind::hot;
    space.include(
        {sizeof(double) * sites * (is_hot ? HotLinks::numbers_per_site : GaussianMomenta::numbers_per_site)});
  }
  return space;
}

}  // namespace

Extents block_to_fit(const Input& input, int ranks) {
  constexpr Extents any{1, 1, 1, 1};
  const Extents& size = input.lattice.size;
  if (input.lattice.ranks ||
      !job_space(input, {.partition = {size}, .gpu = true, .multigrid = input.hmc.multigrid}).multigrid)
    return any;
  const Extents aggregate = multigrid::choose_layout({size}, input.hmc.multigrid).aggregate();
  return fitting_grids({.global = size, .ranks = ranks, .block = aggregate}).empty() ? any : aggregate;
}

std::size_t estimate_field_memory(const Input& input, const Partition& partition, bool gpu) {
  const RankShape rank{partition, gpu, make_geometry(partition, input.lattice.self_halo),
                       input.hmc.multigrid};
  const WorkSpace space = job_space(input, rank);
  std::size_t bytes = rank.link_bytes() + space.kept + space.passing;
  for (const Precision precision : space.precisions) bytes += DiracFields::bytes(rank.sites() / 2, precision);
  if (space.multigrid)
    bytes +=
        multigrid::Multigrid::kept_bytes(partition, multigrid::choose_layout(partition, input.hmc.multigrid));
  const FaceSizes faces = halo_capacities(rank.geometry);
  for (const std::size_t face : faces) bytes += 2 * face;  // inbox and outbox
  // NCCL's route packs its sums, and a job learns only at its start whether it takes that route.
  if (gpu && faces != FaceSizes{}) bytes += Carrier::most_sum_bytes;
  return bytes;
}

}  // namespace trefoil
