#include "run/simulation.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <ctime>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
#include "device/backend.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "lattice/process_grid.h"
#include "results/version.h"
#include "run/resources.h"

namespace trefoil {

Partition partition_that_fits(const Input& input) {
  constexpr double gibibyte = 1 << 30;
  const Partition partition =
      job_partition(input.lattice.size, input.lattice.ranks, block_to_fit(input, ranks::count()));
  const auto needed = static_cast<double>(estimate_field_memory(input, partition, on_gpu()) +
                                          (on_gpu() ? runtime_allowance : 0));
  const double available = -ranks::max(-static_cast<double>(free_memory()));
  if (needed > available) {
    throw InputError(
        fmt::format("the {} lattice needs {:.1f} GiB of memory on each of {} rank(s), and {:.1f} GiB are "
                    "free: use more ranks",
                    size_text(partition.global), needed / gibibyte, ranks::count(), available / gibibyte));
  }
  log::info("lattice {} on {} ranks, each with {} sites{}", size_text(partition.global),
            size_text(partition.grid), size_text(partition.local()),
            on_gpu() ? fmt::format(" and about {:.2f} GiB", needed / gibibyte) : "");
  return partition;
}

Simulation::Simulation(const Input& input, const Partition& partition)
    : lattice(partition, input.lattice.self_halo),
      links(lattice),
      solver(links, input.hmc.theta, input.hmc.multigrid),
      monitors(input.monitors, input.random, input.run.first_trajectory, links, solver),
      host_links(volume(partition.local()) * reals_per_site) {}

FieldHeader Simulation::load(const std::filesystem::path& path, bool tile) {
  const profile::Scope scope("load", profile::Category::io);
  FieldHeader header = read_configuration(io, path, lattice.partition(), host_links, tile);
  links.upload(host_links);
  if (const auto warning = verify_plaquette(path, header, plaquette(links))) log::warning("{}", *warning);
  // Only links that have never been rounded come with the generator's state.
  const std::optional<Provenance>& provenance = header.labels.provenance;
  if (!provenance || provenance->generator_state.empty()) project_to_su3(links);
  return header;
}

JobRecord describe_job(const Input& input, const Partition& partition, std::int64_t first_trajectory) {
  utsname host{};
  uname(&host);
  JobRecord job;
  job.first_trajectory = first_trajectory;
  job.input = to_yaml(input);
  job.version = build_description();
  job.hardware = fmt::format("{}; {} ranks; first host {}", backend_description(), size_text(partition.grid),
                             host.nodename);
  job.started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  return job;
}

void close_job(JobRecord& job) {
  const profile::Report report = profile::report();
  job.profile = report.tree;
  job.profile_text = profile::format(report, 0.1);
  log::info("where the first rank spent its time\n{}",
            log::enabled(log::Level::debug) ? job.profile_text : profile::format(report, 2));
}

}  // namespace trefoil
