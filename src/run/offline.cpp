// A configuration is done once run.h5 has its plaquette. Its texts go to their places before that, each in
// one step and in place of any earlier attempt, so a kill at any moment costs one configuration's time and no
// more.
#include "run/offline.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/log.h"
#include "communication/ranks.h"
#include "gauge/action.h"
#include "measure/spectrum.h"
#include "results/folder_faults.h"
#include "results/rewind.h"
#include "results/trajectory_output.h"
#include "run/job_folder.h"
#include "run/simulation.h"
#include "run/stored_fields.h"

namespace trefoil {
namespace {

// Rounding the links to 32 bits moves the plaquette by less, and another field has it further off.
constexpr double same_plaquette = 1e-7;

// A copy without what `measure` ignores: how often monitors run, and those that watch a trajectory.
Input as_measured(const std::string& yaml, const std::filesystem::path& origin) {
  Input input = parse_input(yaml, origin);
  std::erase_if(input.monitors, [](const auto& m) { return m->kind().subject == Subject::trajectory; });
  for (const auto& monitor : input.monitors) {
    monitor->every = 1;
    if (auto* spectrum = dynamic_cast<SpectrumMonitor*>(monitor.get())) {
      for (SpectrumSeries& series : spectrum->series) series.every = std::min(series.every, 1);
    }
  }
  input.hmc.monomials.clear();
  input.couplings = {};  // so that each quark states its own
  return input;
}

// The changes that would give other numbers, by more than a solver's tolerance.
std::vector<std::string> changed_settings(const Input& before, const Input& after) {
  bool has_sources = false;
  bool has_spectrum = false;
  for (const auto& monitor : after.monitors) {
    const bool has_operator =
        !monitor->work_space({{after.lattice.size}, false}, after.monitors).precisions.empty();
    (dynamic_cast<const SpectrumMonitor*>(monitor.get()) != nullptr ? has_spectrum : has_sources) |=
        has_operator;
  }
  const bool has_quarks = has_sources || has_spectrum;
  const auto matters = [&](const std::string& line) {
    const std::string key = line.substr(0, line.find(": "));
    const auto holds = [&](const char* part) { return key.find(part) != std::string::npos; };
    if (key.starts_with("monitor")) return !key.ends_with(".every") && !holds(".solver");
    if (key.starts_with("action.quarks")) return holds(".rational") ? has_spectrum : has_quarks;
    if (key == "run.first_trajectory") return has_sources && after.random.generator == Generator::ranlux;
    if (key == "run.seed" || key == "run.generator" || key.starts_with("run.ranlux")) return has_sources;
    return key == "lattice.size" || (key == "lattice.theta" && has_quarks);
  };
  const InputChanges changes = input_changes(before, after);
  std::vector<std::string> lines = changes.refused;
  lines.insert(lines.end(), changes.recorded.begin(), changes.recorded.end());
  std::erase_if(lines, std::not_fn(matters));
  return lines;
}

void refuse_chain(const FolderNames& names) {
  if (file_exists(names.checkpoint()) || file_exists(names.output_data())) {
    throw InputError(fmt::format("{} holds a chain: give another --output", names.folder.string()));
  }
}

class MeasureJob {
 public:
  MeasureJob(const Input& input, const std::vector<std::string>& files, const std::filesystem::path& folder)
      : input_(input),
        simulation_(input, partition_that_fits(input)),
        fields_(choose_fields(simulation_.io, files, input.lattice.size)),
        folder_(simulation_.io, folder, refuse_chain) {}

  ExitCode run(StopConditions& stop) {
    warn_of_other_sea_quarks(input_, fields_);
    folder_.write(simulation_.io, [&](OutputFolder& files) { take_stock(files); });
    const std::vector<std::int64_t> due = still_due();
    if (due.size() < fields_.size())
      log::info("{} of {} configurations are done already", fields_.size() - due.size(), fields_.size());
    if (due.empty()) return ExitCode::done;

    record_ = describe_job(input_, simulation_.lattice.partition(), due.front());
    write({}, {});
    stop.watch(input_.run.wall_time, folder_.names.stop_file());
    TimeForecast forecast;
    std::optional<std::string> stopped_by;
    std::size_t next = 0;
    while (next < due.size() && !(stopped_by = stop.reason(forecast.seconds(false)))) {
      folder_.require_its_name(simulation_.io);
      const double begin = profile::now();
      // A damaged file takes no time, and says nothing of how long the next will take.
      if (measure(due[next++])) forecast.note_trajectory(profile::now() - begin, 0);
    }
    close_job(record_);
    write({}, {});
    if (stopped_by) {
      log::info("stopped with {} configurations left: {}", due.size() - next, *stopped_by);
      return ExitCode::submit_again;
    }
    if (!damaged_.empty())
      throw IoError(fmt::format("all is measured but {}", fmt::join(damaged_, "; and ")));
    return ExitCode::done;
  }

 private:
  // On the first rank: what the folder has, and whether it may gain more.
  void take_stock(const OutputFolder& files) {
    const FolderNames& names = folder_.names;
    const std::vector<std::filesystem::path> texts = files.result_files();
    if (!texts.empty() && !file_exists(names.run_file())) {
      throw InputError(
          fmt::format("{} holds results, such as {}, but no run.h5 to say how they were measured: "
                      "give another --output",
                      names.folder.string(), texts.front().string()));
    }
    auto [earlier, was_damaged] = mend_run_file(names.run_file());
    job_index_ = earlier.jobs.size();
    if (!earlier.jobs.empty()) {
      const std::vector<std::string> changes = changed_settings(
          as_measured(earlier.jobs.back().input, names.run_file()), as_measured(to_yaml(input_), "input"));
      if (!changes.empty() && (was_damaged || !earlier.series.empty())) {
        throw InputError(
            fmt::format("{} holds measurements with other settings:\n  {}\nGive another --output",
                        names.folder.string(), fmt::join(changes, "\n  ")));
      }
      // Until a configuration is done, a folder takes any settings. A kill may have left texts of the first.
      if (!changes.empty()) std::ranges::for_each(texts, remove_file);
    }
    // Any series may be among the lost ones, so no configuration counts as done.
    if (was_damaged && earlier.series.erase("plaquette") > 0) write_run_file(names.run_file(), earlier);
    const Series& plaquettes = earlier.series["plaquette"];
    for (std::size_t i = 0; i < plaquettes.trajectories.size(); ++i)
      measured_[plaquettes.trajectories[i]] = plaquettes.values[i];
    incomplete_ = trajectories_with_faulty_texts(names.folder, earlier);
    for (const std::string& fault : folder_faults(names.folder)) log::warning("{}", fault);
  }

  std::vector<std::int64_t> still_due() {
    std::vector<std::int64_t> due;
    for (const auto& [number, field] : fields_) {
      const auto found = measured_.find(number);
      const double earlier = ranks::broadcast_value(found != measured_.end() ? found->second : NAN);
      if (!std::isnan(earlier)) require_same_field(number, field, earlier);
      if (std::isnan(earlier) || ranks::broadcast_value(incomplete_.contains(number))) due.push_back(number);
    }
    return due;
  }

  void require_same_field(std::int64_t number, const StoredField& field, double earlier) {
    if (std::abs(field.header.plaquette.value_or(NAN) - earlier) < same_plaquette) return;
    simulation_.load(field.path);
    const double found = plaquette(simulation_.links);
    if (std::abs(found - earlier) < same_plaquette) return;
    throw InputError(
        fmt::format("{} holds measurements of another field of trajectory {}, with plaquette {:.9f}; "
                    "{} has {:.9f}: give another --output",
                    folder_.names.folder.string(), number, earlier, field.path, found));
  }

  // False if the file is damaged, which must not hold up the others.
  bool measure(std::int64_t number) {
    const StoredField& field = fields_.at(number);
    try {
      read_twice_if_faulty([&] {
        if (simulation_.load(field.path).checksum == field.header.checksum) return;
        throw IoError(fmt::format("{} has changed since this job began", field.path));
      });
    } catch (const SystemError&) {
      throw;
    } catch (const IoError& error) {
      log::warning("{}. It is left out", error.what());
      damaged_.emplace_back(error.what());
      return false;
    }
    const double value = plaquette(simulation_.links);
    RunFileUpdate update;
    update.add("plaquette", number, value);
    try {
      write(std::move(update), simulation_.monitors.on_stored_field(number));
    } catch (const NumericalError& error) {
      throw NumericalError(fmt::format("{}: {}", field.path, error.what()));
    }
    log::info("measured {}: trajectory {}, plaquette {:.12f}", field.path, number, value);
    return true;
  }

  void write(RunFileUpdate update, const Measurement& measurement) {
    const profile::Scope scope("write results", profile::Category::io);
    add_series(update, measurement);
    update.set_job(job_index_, record_);
    folder_.write(simulation_.io, [&](const OutputFolder& files) {
      for (const MeasuredText& text : measurement.texts) files.insert(text, measurement.trajectory);
      update.apply(folder_.names.run_file());
    });
  }

  const Input& input_;
  Simulation simulation_;
  StoredFields fields_;
  JobFolder folder_;
  JobRecord record_;
  std::vector<std::string> damaged_;

  // On the first rank.
  std::size_t job_index_ = 0;
  std::map<std::int64_t, double> measured_;  // the plaquettes
  std::set<std::int64_t> incomplete_;
};

}  // namespace

ExitCode measure_configurations(const Input& input, const std::vector<std::string>& files,
                                const std::filesystem::path& folder, StopConditions& stop) {
  if (!watches_fields(input.monitors)) {
    throw InputError("the input switches on no monitor of a field; try --set monitor.flow.every=1");
  }
  return MeasureJob(input, files, folder).run(stop);
}

}  // namespace trefoil
