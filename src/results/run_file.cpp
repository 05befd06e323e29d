#include "results/run_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <sstream>

#include "base/errors.h"
#include "io/file.h"
#include "io/hdf5_file.h"
#include "measure/registry.h"

namespace trefoil {
namespace {

std::string job_group(std::size_t index) { return fmt::format("jobs/{:04}/", index); }
std::string series_group(const std::string& name) { return "series/" + name + "/"; }

std::vector<std::string> series_names(const Hdf5File& file) {
  std::vector<std::string> names;
  for (const std::filesystem::path dataset : file.datasets("series")) {
    if (dataset.filename() == "trajectory") names.push_back(dataset.parent_path());
  }
  return names;
}

void check_run_file_version(const Hdf5File& file, const std::filesystem::path& path) {
  if (const std::int64_t version = file.integer("format_version"); version > run_file_version) {
    throw InputError(fmt::format("{} has format version {}, and this trefoil reads up to {}: use a later one",
                                 path.string(), version, run_file_version));
  }
}

void change_run_file(const std::filesystem::path& path, const std::function<void(const Hdf5File&)>& change) {
  const Draft draft(path);
  const bool is_new = !std::filesystem::exists(path);
  if (!is_new) duplicate_file(path, draft.path());
  Hdf5File file(draft.path(), is_new ? Hdf5File::Mode::create : Hdf5File::Mode::update);
  if (is_new) file.set("format_version", run_file_version);
  change(file);
  file.close();
  draft.publish();
}

template <class Number, class Member>
std::vector<Number> profile_column(const std::vector<profile::Entry>& entries, Member member) {
  std::vector<Number> column(entries.size());
  std::ranges::transform(entries, column.begin(), member);
  return column;
}

void write_job(const Hdf5File& file, const std::string& group, const JobRecord& job) {
  using profile::Entry;
  file.remove(group);
  file.set(group + "first_trajectory", job.first_trajectory);
  file.set(group + "input", job.input);
  file.set(group + "version", job.version);
  file.set(group + "hardware", job.hardware);
  file.set(group + "started", job.started);
  file.set(group + "changes", job.changes);
  if (job.profile.empty()) return;
  std::string names;
  for (const Entry& entry : job.profile) names += entry.name + "\n";
  file.set(group + "profile/text", job.profile_text);
  file.set(group + "profile/names", names);
  file.append<std::int64_t>(group + "profile/depth",
                            profile_column<std::int64_t>(job.profile, &Entry::depth));
  file.append<std::int64_t>(group + "profile/calls",
                            profile_column<std::int64_t>(job.profile, &Entry::calls));
  file.append<double>(group + "profile/seconds", profile_column<double>(job.profile, &Entry::seconds));
  file.append<std::int64_t>(group + "profile/transferred_bytes",
                            profile_column<std::int64_t>(job.profile, &Entry::transferred_bytes));
}

JobRecord read_job(const Hdf5File& file, const std::string& group) {
  JobRecord job;
  job.first_trajectory = file.integer(group + "first_trajectory");
  job.input = file.text(group + "input");
  job.version = file.text(group + "version");
  job.hardware = file.text(group + "hardware");
  job.started = file.text(group + "started");
  job.changes = file.text(group + "changes");
  if (!file.has(group + "profile")) return job;
  job.profile_text = file.text(group + "profile/text");
  const auto depths = file.read<std::int64_t>(group + "profile/depth");
  const auto calls = file.read<std::int64_t>(group + "profile/calls");
  const auto seconds = file.read<double>(group + "profile/seconds");
  const auto bytes = file.read<std::int64_t>(group + "profile/transferred_bytes");
  std::istringstream names(file.text(group + "profile/names"));
  for (std::string name; std::getline(names, name);) {
    const std::size_t i = job.profile.size();
    job.profile.push_back({name, static_cast<int>(depths.at(i)), calls.at(i), seconds.at(i), bytes.at(i)});
  }
  return job;
}

}  // namespace

RunFile read_run_file(const std::filesystem::path& path) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  check_run_file_version(file, path);
  RunFile content;
  for (const std::string& name : series_names(file)) {
    const std::string group = series_group(name);
    const Series& series =
        content.series[name] = {file.read<std::int64_t>(group + "trajectory"), file.width(group + "value"),
                                file.read<double>(group + "value")};
    if (series.values.size() != series.trajectories.size() * std::max<std::size_t>(series.width, 1)) {
      throw IoError(
          fmt::format("{} is damaged: {} has not one row for each trajectory", path.string(), name));
    }
  }
  for (std::size_t i = 0; i < file.member_count("jobs"); ++i)
    content.jobs.push_back(read_job(file, job_group(i)));
  return content;
}

void RunFileUpdate::add(const std::string& name, std::int64_t trajectory, double value) {
  Series& series = series_[name];
  series.trajectories.push_back(trajectory);
  series.values.push_back(value);
}

void RunFileUpdate::add(const std::string& name, std::int64_t trajectory, std::span<const double> row) {
  Series& series = series_[name];
  series.width = row.size();
  series.trajectories.push_back(trajectory);
  series.values.insert(series.values.end(), row.begin(), row.end());
}

void RunFileUpdate::apply(const std::filesystem::path& path) const {
  if (series_.empty() && jobs_.empty()) return;
  change_run_file(path, [&](const Hdf5File& file) {
    for (const auto& [name, series] : series_) {
      file.append<std::int64_t>(series_group(name) + "trajectory", series.trajectories);
      file.append<double>(series_group(name) + "value", series.values, series.width);
    }
    for (const auto& [index, job] : jobs_) write_job(file, job_group(index), job);
  });
}

std::size_t rewind_run_file(const std::filesystem::path& path, std::int64_t next) {
  std::map<std::string, std::size_t> rows_to_keep;
  std::size_t jobs = 0;
  {
    const Hdf5File file(path, Hdf5File::Mode::read);
    check_run_file_version(file, path);
    jobs = file.member_count("jobs");
    for (const std::string& name : series_names(file)) {
      const std::int64_t end = is_series_of_start_field(name) ? next - 1 : next;
      const auto labels = file.read<std::int64_t>(series_group(name) + "trajectory");
      const auto cut = std::ranges::lower_bound(labels, end);
      if (cut != labels.end()) rows_to_keep[series_group(name)] = cut - labels.begin();
    }
  }
  if (rows_to_keep.empty()) return jobs;
  change_run_file(path, [&](const Hdf5File& file) {
    for (const auto& [group, rows] : rows_to_keep) {
      file.keep_rows(group + "trajectory", rows);
      file.keep_rows(group + "value", rows);
      if (rows == 0) file.remove(group);
    }
  });
  return jobs;
}

}  // namespace trefoil
