#include "run/checkpoint_writer.h"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <ctime>

#include "base/errors.h"
#include "communication/ranks.h"
#include "communication/sums.h"
#include "device/backend.h"
#include "gauge/action.h"

namespace trefoil {
namespace {

constexpr double pause_per_save_second = 20;
constexpr double longest_pause_seconds = 5;

std::string xlf_info(const Input& input, const Provenance& provenance, double plaquette) {
  const auto first_quark = [&](bool is_doublet) {
    const auto found = std::ranges::find(input.quarks, is_doublet, &Quark::is_doublet);
    return found != input.quarks.end() ? *found : Quark{};
  };
  const Quark light = first_quark(false);
  const Quark heavy = first_quark(true);
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  return fmt::format(
      "plaquette = {:14.12f}\n trajectory nr = {}\n"
      " beta = {:.12f}, kappa = {:.12f}, mu = {:.12f}, c2_rec = {:f}\n time = {}\n hmcversion = {}\n"
      " mubar = {:.12f}\n epsilonbar = {:.12f}\n date = {:%a %b %e %T %Y}\n",
      plaquette, provenance.trajectory, input.hmc.gauge.beta, light.kappa, light.mu, input.hmc.gauge.c1, now,
      provenance.code, heavy.mu_sigma, heavy.mu_delta, local);
}

}  // namespace

Labels describe_links(const Input& input, const GaugeField& links, Provenance provenance) {
  utsname host{};
  uname(&host);
  provenance.series = input.run.series;
  provenance.date = date_text(std::time(nullptr));
  provenance.machine = fmt::format("{}; {}", host.nodename, backend_description());
  const std::string replica = input.run.series.empty() ? "" : input.run.series + "/";
  const std::string name = provenance.trajectory < input.run.first_trajectory
                               ? "start"
                               : FolderNames{}.configuration(provenance.trajectory).string();
  return {xlf_info(input, provenance, plaquette(links)),
          fmt::format("lfn://{}/{}{}", input.run.ensemble, replica, name), provenance};
}

CheckpointWriter::CheckpointWriter(Simulation& simulation, JobFolder& folder, int kept_precision)
    : simulation_(simulation), folder_(folder), names_(folder.names), kept_precision_(kept_precision) {}

void CheckpointWriter::download() {
  finish();
  const profile::Scope scope("download for saving", profile::Category::io);
  simulation_.links.download(simulation_.host_links);
}

void CheckpointWriter::start(Checkpoint checkpoint) {
  download();
  const bool in_background = IoGroup::works_in_background();
  pending_ = std::async(in_background ? std::launch::async : std::launch::deferred,
                        [this, saved = std::move(checkpoint)] { return write(saved); });
  if (!in_background) finish();
}

void CheckpointWriter::finish() {
  if (!pending_.valid()) return;
  const profile::Scope scope("wait for saving", profile::Category::io);
  const Interval save = pending_.get();
  last_seconds_ = save.end - save.start;
  pause_until_ = save.end + std::min(pause_per_save_second * last_seconds_, longest_pause_seconds);
}

bool CheckpointWriter::is_ready() {
  const bool is_writing =
      pending_.valid() && pending_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
  if (ranks::max(is_writing ? 1 : 0) > 0) return false;
  finish();
  return ranks::broadcast_value(profile::now() >= pause_until_);
}

CheckpointWriter::Interval CheckpointWriter::write(const Checkpoint& checkpoint) const {
  const double start = profile::now();
  folder_.write(io_, [&](OutputFolder&) {
    for (const std::filesystem::path& path : checkpoint.unsynced_files) {
      if (file_exists(path)) sync_file(path);  // a user may have moved it
    }
    checkpoint.update.apply(names_.run_file());
  });
  write_configuration(io_, names_.checkpoint(), simulation_.lattice.partition(), simulation_.host_links, 64,
                      checkpoint.labels, [&] {
                        if (folder_.files) folder_.files->confirm_lock();
                        if (!checkpoint.keeps_previous || !file_exists(names_.checkpoint())) return;
                        replace_by_copy(names_.previous_checkpoint(), names_.checkpoint());
                      });
  keep(checkpoint.labels);
  return {start, profile::now()};
}

void CheckpointWriter::keep(Labels labels) const {
  if (!labels.provenance || !labels.provenance->is_kept) return;
  const std::filesystem::path path = names_.configuration(labels.provenance->trajectory);
  const Partition& partition = simulation_.lattice.partition();
  if (!io_.exists(path)) {
    if (kept_precision_ != 64) labels.provenance->generator_state.clear();
    write_configuration(io_, path, partition, simulation_.host_links, kept_precision_, labels);
  } else if (!stores_links(io_, path, partition, simulation_.host_links)) {
    throw IoError(
        fmt::format("{} exists and holds another field than this chain's, which is safe in {}. Move it away, "
                    "and run again",
                    path.string(), names_.checkpoint().string()));
  }
}

void CheckpointWriter::write_copy(const std::filesystem::path& path, const Labels& labels) {
  download();
  const profile::Scope scope("save", profile::Category::io);
  folder_.write(io_, [](OutputFolder&) {});
  write_configuration(io_, path, simulation_.lattice.partition(), simulation_.host_links, 64, labels);
}

}  // namespace trefoil
