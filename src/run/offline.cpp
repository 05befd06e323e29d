#include "run/offline.h"

#include <map>

#include "base/errors.h"
#include "base/log.h"
#include "gauge/action.h"
#include "results/output_folder.h"
#include "results/trajectory_output.h"
#include "run/simulation.h"

namespace trefoil {
namespace {

// A 32-bit conf.NNNN and the checkpoint that it was rounded from share their xlf-info, with plaquette and
// time.
bool hold_one_field(const IldgHeader& a, const IldgHeader& b) {
  if (a.storage.precision == b.storage.precision) return a.checksum && a.checksum == b.checksum;
  return a.labels.provenance && a.labels.xlf_info == b.labels.xlf_info;
}

// A field that is named twice, as conf.* names the newest, is measured once, in its higher precision.
std::map<std::int64_t, std::string> by_trajectory(const IoGroup& io, const std::vector<std::string>& files,
                                                  const Extents& size) {
  std::map<std::int64_t, std::string> paths;
  std::map<std::int64_t, IldgHeader> headers;
  for (const std::string& file : files) {
    const IldgHeader header = read_header(io, file, size);
    const std::int64_t number = header.labels.trajectory().value_or(number_in_name(file).value_or(0));
    std::string& chosen = paths.try_emplace(number, file).first->second;
    IldgHeader& its_header = headers.try_emplace(number, header).first->second;
    if (chosen != file && !hold_one_field(its_header, header)) {
      throw InputError(
          fmt::format("{} and {} differ but are both of trajectory {}: give each its own --output", chosen,
                      file, number));
    }
    if (header.storage.precision > its_header.storage.precision) {
      chosen = file;
      its_header = header;
    }
  }
  return paths;
}

// Returns the number of earlier jobs.
std::size_t check_measure_folder(const FolderNames& names, std::int64_t first_trajectory) {
  if (std::filesystem::exists(names.checkpoint()) || std::filesystem::exists(names.output_data())) {
    throw InputError(fmt::format("{} holds a chain: give another --output", names.folder.string()));
  }
  if (!std::filesystem::exists(names.run_file())) return 0;
  RunFile earlier = read_run_file(names.run_file());
  const std::vector<std::int64_t>& measured = earlier.series["plaquette"].trajectories;
  if (!measured.empty() && measured.back() >= first_trajectory) {
    throw InputError(
        fmt::format("{} holds measurements up to trajectory {}: name later ones, or give another --output",
                    names.folder.string(), measured.back()));
  }
  return earlier.jobs.size();
}

}  // namespace

void measure_configurations(const Input& input, const std::vector<std::string>& files,
                            const std::filesystem::path& folder) {
  if (!watches_fields(input.monitors)) {
    throw InputError("the input switches on no monitor of a field; try --set monitor.flow.every=1");
  }
  Simulation simulation(input, partition_that_fits(input));
  const std::map<std::int64_t, std::string> paths = by_trajectory(simulation.io, files, input.lattice.size);
  const std::int64_t first = paths.begin()->first;
  const FolderNames names{folder};
  std::optional<OutputFolder> output;
  std::size_t job_index = 0;
  simulation.io.on_first([&] {
    job_index = check_measure_folder(names, first);
    output.emplace(names);
    log::attach_file(names.log());
  });

  JobRecord job = describe_job(input, simulation.lattice.partition(), first);
  const auto write = [&](RunFileUpdate update, const std::vector<MeasuredText>& texts) {
    const profile::Scope scope("write results", profile::Category::io);
    update.set_job(job_index, job);
    simulation.io.on_first([&] {
      if (!output) return;
      for (const MeasuredText& text : texts) output->write(text);
      update.apply(names.run_file());
    });
  };
  for (const auto& [number, path] : paths) {
    simulation.load(path);
    const double value = plaquette(simulation.links);
    log::info("{}: trajectory {}, plaquette {:.12f}", path, number, value);
    const Measurement measurement = simulation.monitors.on_stored_field(number);
    RunFileUpdate update;
    update.add("plaquette", number, value);
    add_series(update, measurement);
    write(std::move(update), measurement.texts);
  }
  close_job(job);
  write({}, {});
}

}  // namespace trefoil
