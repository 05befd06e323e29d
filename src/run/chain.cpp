#include "run/chain.h"

#include <fmt/ranges.h>

#include <memory>

#include "base/log.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "hmc/hmc.h"
#include "random/stream.h"
#include "results/folder_faults.h"
#include "results/rewind.h"
#include "results/trajectory_output.h"
#include "results/version.h"
#include "run/checkpoint_writer.h"
#include "run/resume.h"
#include "run/spectral_guard.h"

namespace trefoil {
namespace {

// All that one trajectory adds to the results.
struct StepResults {
  Measurement before;
  TrajectoryRecord record;
  Measurement after;
};

class Job {
 public:
  Job(const Input& input, const Partition& partition, const std::filesystem::path& folder)
      : input_(input),
        simulation_(input, partition),
        folder_(simulation_.io, folder),
        names_(folder_.names),
        hmc_(input.hmc, simulation_.links, simulation_.solver),
        random_(input.random, input.run.first_trajectory),
        writer_(simulation_, folder_, input.run.save_precision),
        next_(input.run.first_trajectory) {
    // Its tables are made once in a job, and are no part of the first trajectory's time.
    const RankShape rank{.partition = partition, .gpu = on_gpu(), .multigrid = input.hmc.multigrid};
    if (trajectory_space(input.hmc, {}, rank).multigrid) simulation_.solver.multigrid();
  }

  ExitCode run(StopConditions& stop) {
    const double begin = profile::now();
    const std::optional<Resumption> resumption = load_checkpoint(input_, folder_, simulation_);
    forecast_.note_save(2 * (profile::now() - begin));  // until one is timed: a save writes, and reads back
    if (resumption) {
      resume(*resumption);
    } else {
      start();
    }
    const std::int64_t end = input_.run.first_trajectory + input_.run.trajectories;
    std::optional<std::string> stopped_by;
    if (next_ < end || !is_saved_) {
      open_record(resumption ? resumption->changes : std::vector<std::string>{});
      if (resumption && !resumption->is_newest) {  // only now is there a conf.save to check against
        writer_.finish();
        warn_of_faults();
      }
      stop.watch(input_.run.wall_time, names_.stop_file());
      while (next_ < end && !stopped_by && folder_.has_its_name(simulation_.io)) {
        forecast_.note_save(writer_.last_seconds());
        stopped_by = stop.reason(forecast_.seconds(simulation_.monitors.request(next_).check_reversibility));
        if (!stopped_by) step();
      }
      close();
      if (next_ < end) folder_.require_its_name(simulation_.io);
    }
    if (!stopped_by) {
      log::info("the chain is complete, with {} trajectories", next_ - input_.run.first_trajectory);
      return ExitCode::done;
    }
    log::info("stopped with {} trajectories left: {}", end - next_, *stopped_by);
    return ExitCode::submit_again;
  }

 private:
  void start() {
    const Start& start = input_.run.start;
    if (start.kind == StartKind::file) {
      const std::optional<Provenance> parent = simulation_.load(start.file, start.tile).labels.provenance;
      if (parent && parent->seed == input_.random.seed) {
        log::warning(
            "{} was made with this seed, {}, so the new chain may repeat its parent's random numbers",
            start.file.string(), parent->seed);
      }
    } else {
      const profile::Scope scope("start field", profile::Category::setup);
      if (start.kind == StartKind::hot) random_.hot_start(simulation_.links);
      if (start.kind == StartKind::cold) cold_start(simulation_.links);
    }
    log::info("starting a chain in {} at trajectory {}, with plaquette {:.12f}", names_.folder.string(),
              next_, plaquette(simulation_.links));
    // What a job may have left that ended before its first trajectory.
    folder_.write(simulation_.io, [&](OutputFolder&) {
      for (const auto& path : {names_.previous_checkpoint(), names_.run_file()}) remove_file(path);
    });
    replaces_foreign_checkpoint_ = true;
    generator_state_ = random_.save();
  }

  void resume(const Resumption& resumption) {
    next_ = resumption.provenance.trajectory + 1;
    generator_state_ = resumption.provenance.generator_state;
    random_.restore(generator_state_);
    is_saved_ = resumption.is_newest;
    replaces_foreign_checkpoint_ = !resumption.is_newest;
    log::info("continuing the chain in {} at trajectory {}", names_.folder.string(), next_);
    for (const std::string& change : resumption.changes) log::info("changed: {}", change);
    folder_.write(simulation_.io, [&](OutputFolder& files) {
      job_index_ = rewind_results(files, next_, !resumption.is_newest);
      if (file_exists(names_.output_data()))
        heading_ = last_output_data_heading(read_file(names_.output_data()));
    });
    if (is_saved_) warn_of_faults();
    const profile::Scope scope("save", profile::Category::io);
    writer_.keep(resumption.labels);
  }

  void warn_of_faults() const {
    const profile::Scope scope("check the folder", profile::Category::io);
    simulation_.io.on_first([&] {
      for (const std::string& fault : folder_faults(names_.folder)) log::warning("{}", fault);
    });
  }

  void open_record(const std::vector<std::string>& changes) {
    record_ = describe_job(input_, simulation_.lattice.partition(), next_);
    record_.changes = fmt::format("{}", fmt::join(changes, "\n"));
    update_.set_job(job_index_, record_);
    if (!is_saved_) save();
  }

  void step() {
    StepResults results;
    try {
      results = evolve();
    } catch (const NumericalError& error) {
      throw NumericalError(fmt::format("trajectory {}: {}. {}", next_, error.what(), abandon_trajectory()));
    }
    // No row may be on disk before the chain's first checkpoint.
    if (next_ == record_.first_trajectory) writer_.finish();
    publish(results);
    const std::int64_t number = next_++;
    generator_state_ = random_.save();
    is_saved_ = false;
    const bool is_ready = writer_.is_ready();
    if (is_kept(number) || (is_due(input_.run.checkpoint_every, number) && is_ready)) save();
  }

  // On a NumericalError the links are back at the start field.
  StepResults evolve() {
    TrajectoryRequest request = simulation_.monitors.request(next_);
    request.thermalising = next_ < input_.run.thermalise;
    StepResults results;
    const double begin = profile::now();
    results.before = simulation_.monitors.before_trajectory(next_);
    const double trajectory_begin = profile::now();
    results.record = hmc_.run(request, random_);
    const double trajectory_seconds = profile::now() - trajectory_begin;
    try {
      guard_spectrum(input_.hmc, results.record, input_.run.out_of_range);
      results.after = simulation_.monitors.after_trajectory(results.record);
    } catch (const NumericalError&) {
      hmc_.undo();
      throw;
    }
    forecast_.note_trajectory(request.check_reversibility ? results.record.seconds : trajectory_seconds,
                              profile::now() - begin - trajectory_seconds);
    return results;
  }

  void publish(const StepResults& results) {
    const profile::Scope scope("write results", profile::Category::io);
    log::info("{}", log_line(results.record));
    if (const auto& back = results.record.reversibility)
      log::info("  the way back leaves ddH {:+.1e} and ddU {:.1e}", back->ddh, back->ddu);
    folder_.write(simulation_.io, [&](OutputFolder& files) {
      for (const Measurement* measurement : {&results.before, &results.after}) {
        for (const MeasuredText& text : measurement->texts) files.write(text);
        add_series(update_, *measurement);
      }
      const std::string heading = output_data_heading(input_.hmc);
      const bool is_new = std::exchange(heading_, heading) != heading;
      files.write({names_.output_data().filename(),
                   (is_new ? heading : "") + output_data_row(input_.hmc, results.record), true});
      add_series(update_, input_.hmc, results.record);
    });
  }

  // Ends the job on the start field of a failed trajectory, and says where that field is.
  std::string abandon_trajectory() {
    try {
      writer_.write_copy(names_.failed_start(next_), labels());
      close();
    } catch (const IoError& error) {
      return fmt::format("Saving its start field failed too: {}", error.what());
    }
    return fmt::format("Its start field is in {}", names_.failed_start(next_).string());
  }

  bool is_kept(std::int64_t number) const {
    return number > 0 && number >= input_.run.first_trajectory && is_due(input_.run.save_every, number);
  }

  Labels labels() const {
    return describe_links(
        input_, simulation_.links,
        {version(), next_ - 1, input_.random.seed, record_.input, generator_state_, is_kept(next_ - 1)});
  }

  void save() {
    Checkpoint checkpoint{
        labels(), std::exchange(update_, {}), {}, !std::exchange(replaces_foreign_checkpoint_, false)};
    if (folder_.files) checkpoint.unsynced_files = folder_.files->take_unsynced();
    writer_.start(std::move(checkpoint));
    is_saved_ = true;
  }

  void close() {
    if (!is_saved_) save();
    writer_.finish();
    close_job(record_);
    update_.set_job(job_index_, record_);
    folder_.write(simulation_.io, [&](OutputFolder&) { update_.apply(names_.run_file()); });
  }

  const Input& input_;
  Simulation simulation_;
  JobFolder folder_;  // before the writer, whose files it must outlast
  const FolderNames& names_;
  Hmc hmc_;
  RandomStream random_;
  CheckpointWriter writer_;
  TimeForecast forecast_;

  std::int64_t next_;
  std::string generator_state_;  // before trajectory next_
  bool is_saved_ = false;
  bool replaces_foreign_checkpoint_ = false;  // a conf.save that is damaged, or of an earlier start
  JobRecord record_;
  std::size_t job_index_ = 0;
  RunFileUpdate update_;
  std::string heading_;
};

}  // namespace

ExitCode run_chain(const Input& input, const std::filesystem::path& folder, StopConditions& stop) {
  std::unique_ptr<Job> job;
  {
    const profile::Scope scope("set-up", profile::Category::setup);
    job = std::make_unique<Job>(input, partition_that_fits(input), folder);
  }
  return job->run(stop);
}

}  // namespace trefoil
