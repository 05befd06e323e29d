// run.h5: every series of a chain by name, and what each of its jobs was. docs/outputs.md lists the names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace trefoil {

constexpr int run_file_version = 1;

struct Series {
  std::vector<std::int64_t> trajectories;  // ascending
  std::size_t width = 0;                   // of a row; 0 for one number a trajectory
  std::vector<double> values;              // row after row; a row shorter than `width` ends in NaNs

  std::span<const double> row(std::size_t index) const {
    const std::size_t length = width == 0 ? 1 : width;
    return std::span(values).subspan(index * length, length);
  }
};

struct JobRecord {
  std::int64_t first_trajectory = 0;
  std::string input;  // resolved YAML
  std::string version;
  std::string hardware;
  std::string started;                  // UTC, ISO 8601
  std::string changes;                  // from the input of the job before, a line each
  std::vector<profile::Entry> profile;  // empty if the job has not ended, or was killed
  std::string profile_text;
};

struct RunFile {
  std::map<std::string, Series> series;  // "plaquette", "monomials/<name>/force_iterations", ...
  std::vector<JobRecord> jobs;
  std::map<std::string, Series> texts;  // by `text_family`: a `TextChecksum` of what each trajectory wrote
};

struct TextChecksum {
  double lines;
  double crc32;  // line ends and byte-order marks aside, which an editor may change
};

TextChecksum text_checksum(std::string_view text);
// The name of a monitor's file, with 0 for the trajectory if it has one: gradflow.0 stands for all of those.
std::string text_family(const std::string& file);

// Throws IoError.
RunFile read_run_file(const std::filesystem::path& path);
// What can be read of a damaged file.
RunFile salvage_run_file(const std::filesystem::path& path);
void write_run_file(const std::filesystem::path& path, const RunFile& content);

// What a job has to add to the file.
class RunFileUpdate {
 public:
  void add(const std::string& name, std::int64_t trajectory, double value);
  void add(const std::string& name, std::int64_t trajectory, std::span<const double> row);
  void add_text(const std::string& file, std::int64_t trajectory, std::string_view text);
  void set_job(std::size_t index, const JobRecord& job) { jobs_[index] = job; }

  // Changes a copy and renames it, so that readers and kills only ever meet a whole file. Rows go to
  // their place in the order, and replace any that are there from the first to the last of them.
  void apply(const std::filesystem::path& path) const;

 private:
  std::map<std::string, Series> series_;  // by their groups
  std::map<std::size_t, JobRecord> jobs_;
};

// Drops the rows that trajectory `next` and later ones have added.
void rewind_run_file(const std::filesystem::path& path, std::int64_t next);

}  // namespace trefoil
