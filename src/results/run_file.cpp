#include "results/run_file.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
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
std::string text_group(const std::string& family) { return "texts/" + family + "/"; }

std::vector<std::string> series_names(const Hdf5File& file, const std::string& root) {
  std::vector<std::string> names;
  for (const std::filesystem::path dataset : file.datasets(root)) {
    if (dataset.filename() == "trajectory") names.push_back(dataset.parent_path());
  }
  return names;
}

Series read_series(const Hdf5File& file, const std::string& group, const std::filesystem::path& path) {
  Series series{file.read<std::int64_t>(group + "trajectory"), file.width(group + "value"),
                file.read<double>(group + "value")};
  if (series.values.size() != series.trajectories.size() * std::max<std::size_t>(series.width, 1)) {
    throw IoError(fmt::format("{} is damaged: {} has not one row for each trajectory", path.string(), group));
  }
  return series;
}

void append_series(const Hdf5File& file, const std::string& group, const Series& series,
                   std::size_t from = 0) {
  const std::size_t length = std::max<std::size_t>(series.width, 1);
  if (from == series.trajectories.size()) return;
  file.append(group + "trajectory", std::span(series.trajectories).subspan(from));
  file.append(group + "value", std::span(series.values).subspan(from * length), series.width);
}

void keep_first_rows(const Hdf5File& file, const std::string& group, std::size_t rows) {
  file.keep_rows(group + "trajectory", rows);
  file.keep_rows(group + "value", rows);
}

void insert_series(const Hdf5File& file, const std::string& group, const Series& series,
                   const std::filesystem::path& path) {
  const auto labels =
      file.has(group) ? file.read<std::int64_t>(group + "trajectory") : std::vector<std::int64_t>{};
  const auto first = std::ranges::lower_bound(labels, series.trajectories.front());
  if (first == labels.end()) return append_series(file, group, series);
  const Series old = read_series(file, group, path);
  keep_first_rows(file, group, first - labels.begin());
  append_series(file, group, series);
  append_series(file, group, old,
                std::ranges::upper_bound(labels, series.trajectories.back()) - labels.begin());
}

void check_run_file_version(const Hdf5File& file, const std::filesystem::path& path) {
  if (const std::int64_t version = file.integer("format_version"); version > run_file_version) {
    throw InputError(fmt::format("{} has format version {}, and this trefoil reads up to {}: use a later one",
                                 path.string(), version, run_file_version));
  }
}

void change_run_file(const std::filesystem::path& path, bool is_new,
                     const std::function<void(const Hdf5File&)>& change) {
  const Draft draft(path);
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

// `attempt` runs the reading of each part.
void read_parts(RunFile& content, const std::filesystem::path& path,
                const std::function<void(const std::function<void()>&)>& attempt) {
  const Hdf5File file(path, Hdf5File::Mode::read);
  attempt([&] { check_run_file_version(file, path); });
  attempt([&] {
    for (const std::string& name : series_names(file, "series"))
      attempt([&] { content.series.emplace(name, read_series(file, series_group(name), path)); });
  });
  attempt([&] {
    for (const std::string& family : series_names(file, "texts"))
      attempt([&] { content.texts.emplace(family, read_series(file, text_group(family), path)); });
  });
  for (std::size_t i = 0; i < file.member_count("jobs"); ++i)
    attempt([&] { content.jobs.push_back(read_job(file, job_group(i))); });
}

void add_row(Series& series, std::int64_t trajectory, std::span<const double> row) {
  series.trajectories.push_back(trajectory);
  series.values.insert(series.values.end(), row.begin(), row.end());
}

}  // namespace

TextChecksum text_checksum(std::string_view text) {
  std::string plain(text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0));
  std::erase(plain, '\r');
  if (!plain.ends_with('\n')) plain += '\n';
  return {static_cast<double>(std::ranges::count(plain, '\n')),
          static_cast<double>(crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size()))};
}

std::string text_family(const std::string& file) {
  const std::optional<MonitorFile> known = identify_monitor_file(file);
  return known && known->trajectory ? file.substr(0, file.rfind('.')) + ".0" : file;
}

RunFile read_run_file(const std::filesystem::path& path) {
  RunFile content;
  read_parts(content, path, [](const auto& read) { read(); });
  return content;
}

RunFile salvage_run_file(const std::filesystem::path& path) {
  const auto attempt = [](const std::function<void()>& read) {
    try {
      read();
    } catch (const SystemError&) {
      throw;
    } catch (const IoError&) {  // this part is lost
    }
  };
  RunFile content;
  attempt([&] { read_parts(content, path, attempt); });
  return content;
}

void write_run_file(const std::filesystem::path& path, const RunFile& content) {
  change_run_file(path, true, [&](const Hdf5File& file) {
    for (const auto& [name, series] : content.series) append_series(file, series_group(name), series);
    for (const auto& [family, series] : content.texts) append_series(file, text_group(family), series);
    for (std::size_t i = 0; i < content.jobs.size(); ++i) write_job(file, job_group(i), content.jobs[i]);
  });
}

void RunFileUpdate::add(const std::string& name, std::int64_t trajectory, double value) {
  add_row(series_[series_group(name)], trajectory, {&value, 1});
}

void RunFileUpdate::add(const std::string& name, std::int64_t trajectory, std::span<const double> row) {
  Series& series = series_[series_group(name)];
  series.width = row.size();
  add_row(series, trajectory, row);
}

void RunFileUpdate::add_text(const std::string& file, std::int64_t trajectory, std::string_view text) {
  const auto [lines, crc32] = text_checksum(text);
  Series& series = series_[text_group(text_family(file))];
  series.width = 2;
  add_row(series, trajectory, std::array{lines, crc32});
}

void RunFileUpdate::apply(const std::filesystem::path& path) const {
  if (series_.empty() && jobs_.empty()) return;
  change_run_file(path, !file_exists(path), [&](const Hdf5File& file) {
    for (const auto& [group, series] : series_) insert_series(file, group, series, path);
    for (const auto& [index, job] : jobs_) write_job(file, job_group(index), job);
  });
}

void rewind_run_file(const std::filesystem::path& path, std::int64_t next) {
  std::map<std::string, std::size_t> rows_to_keep;
  {
    const Hdf5File file(path, Hdf5File::Mode::read);
    check_run_file_version(file, path);
    const auto find_cut = [&](const std::string& group, bool of_start_field) {
      const auto labels = file.read<std::int64_t>(group + "trajectory");
      const auto cut = std::ranges::lower_bound(labels, of_start_field ? next - 1 : next);
      if (cut != labels.end()) rows_to_keep[group] = cut - labels.begin();
    };
    for (const std::string& name : series_names(file, "series"))
      find_cut(series_group(name), is_series_of_start_field(name));
    for (const std::string& family : series_names(file, "texts"))
      find_cut(text_group(family), identify_monitor_file(family).value_or(MonitorFile{}).of_start_field);
  }
  if (rows_to_keep.empty()) return;
  change_run_file(path, false, [&](const Hdf5File& file) {
    for (const auto& [group, rows] : rows_to_keep) {
      keep_first_rows(file, group, rows);
      // The group may also hold the series of a monitor with a name.
      if (rows == 0 && file.member_count(group) == 2) file.remove(group);
    }
  });
}

}  // namespace trefoil
