#include "results/rewind.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/errors.h"
#include "base/log.h"
#include "io/ildg.h"
#include "measure/registry.h"
#include "profile/profile.h"
#include "results/text_lines.h"

namespace trefoil {
namespace {

class Rewinder {
 public:
  Rewinder(const OutputFolder& folder, std::int64_t next)
      : folder_(folder), names_(folder.names()), next_(next), reach_(next) {
    if (!file_exists(names_.output_data())) return;
    for (const std::int64_t row : rewind_text(read_file(names_.output_data()), next).cut) {
      if (row == reach_) ++reach_;
    }
  }

  // Signs that the chain has had a later checkpoint than this one.
  void look_for_later_checkpoint(const RunFile& run) {
    const auto found = run.series.find("plaquette");
    const bool is_ahead = found != run.series.end() && !found->second.trajectories.empty() &&
                          found->second.trajectories.back() >= next_;
    if (is_ahead && !run.jobs.empty()) {
      went_back_ = !run.jobs.back().profile.empty() || run.jobs.back().first_trajectory > next_;
    }
    for (std::int64_t n = next_; n < reach_ && !went_back_; ++n)
      went_back_ = file_exists(names_.configuration(n));
    if (went_back_ || reach_ == next_ || !file_exists(names_.previous_checkpoint())) return;
    try {
      went_back_ = read_ildg_header(names_.previous_checkpoint()).labels.trajectory() >= next_;
    } catch (const SystemError&) {
      throw;
    } catch (const IoError&) {
      went_back_ = true;  // it cannot tell, and keeping does no harm
    }
  }

  // The order lets a job that is killed here be followed by one that decides the same.
  void rewind() {
    for (const std::filesystem::path& path : folder_.result_files()) {
      const std::optional<MonitorFile> file = identify_monitor_file(path.filename());
      if (!file) continue;
      const std::int64_t end = file->of_start_field ? next_ - 1 : next_;
      if (!file->trajectory) rewind_rows(path, end);
      if (file->trajectory >= end) take_out(path, *file->trajectory);
    }
    if (file_exists(names_.output_data())) rewind_rows(names_.output_data(), next_);
    if (file_exists(names_.run_file())) {
      if (went_back_) kept_.push_back(keep_copy(names_.run_file(), ".abandoned"));
      rewind_run_file(names_.run_file(), next_);
    }
    if (kept_.empty()) return;
    log::warning("{} holds results from trajectory {} on that no kill has left{}. They are kept in {}",
                 names_.folder.string(), next_, went_back_ ? ", as the chain has been set back" : "",
                 fmt::join(kept_, ", "));
  }

 private:
  bool is_left_by_kill(std::int64_t trajectory) const { return !went_back_ && trajectory <= reach_; }

  void rewind_rows(const std::filesystem::path& path, std::int64_t end) {
    const std::string text = read_file(path);
    const auto [kept, cut] = rewind_text(text, end);
    // Rows added to a file with a second name, as cp -l or cp -s make, would land in another folder too.
    if (kept == text && !has_second_name(path)) return;
    if (!cut.empty() && !(std::ranges::is_sorted(cut) && is_left_by_kill(cut.back()))) {
      kept_.push_back(keep_copy(path, ".abandoned"));
    } else if (kept != text) {
      log::info("{}: dropping what was written after the checkpoint", path.string());
    }
    if (kept.empty()) {
      remove_file(path);
    } else {
      replace_file(path, kept);
    }
  }

  // Under any longer name in this folder, a pattern such as gradflow.* would still find the file.
  void take_out(const std::filesystem::path& path, std::int64_t trajectory) {
    if (is_left_by_kill(trajectory)) return remove_file(path);
    if (attic_.empty()) {
      attic_ = unused_name(names_.folder / "abandoned");
      std::filesystem::create_directory(pinned_path(attic_));
      kept_.push_back(attic_);
    }
    rename_file(path, attic_ / path.filename());
  }

  const OutputFolder& folder_;
  const FolderNames& names_;
  std::int64_t next_;
  std::int64_t reach_;  // the trajectory that was under way: the first without a row in output.data
  bool went_back_ = false;
  std::filesystem::path attic_;
  std::vector<std::string> kept_;
};

}  // namespace

MendedRunFile mend_run_file(const std::filesystem::path& path) {
  MendedRunFile result;
  if (!file_exists(path)) return result;
  try {
    read_twice_if_faulty([&] { result.content = read_run_file(path); });
  } catch (const SystemError&) {
    throw;
  } catch (const IoError& error) {
    result = {salvage_run_file(path), true};
    log::warning("{}. The damaged file is now {}, and {} sound series go on", error.what(),
                 keep_copy(path, ".damaged").string(), result.content.series.size());
    write_run_file(path, result.content);
  }
  return result;
}

std::size_t rewind_results(const OutputFolder& folder, std::int64_t next, bool fell_back) {
  const profile::Scope scope("rewind", profile::Category::io);
  const std::filesystem::path path = folder.names().run_file();
  const RunFile run = mend_run_file(path).content;
  if (run.series.empty() && run.jobs.empty())
    log::warning("{} starts anew at trajectory {}", path.string(), next);
  Rewinder rewinder(folder, next);
  if (!fell_back) rewinder.look_for_later_checkpoint(run);
  rewinder.rewind();
  return run.jobs.size();
}

}  // namespace trefoil
