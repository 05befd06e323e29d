// The output folder of a chain and its text files. Only the first rank uses them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "io/file.h"
#include "measure/measurement.h"
#include "results/folder_lock.h"

namespace trefoil {

struct FolderNames {
  std::filesystem::path folder;

  std::filesystem::path output_data() const { return folder / "output.data"; }
  std::filesystem::path run_file() const { return folder / "run.h5"; }
  std::filesystem::path log() const { return folder / "trefoil.log"; }
  std::filesystem::path lock() const { return folder / "trefoil.lock"; }
  std::filesystem::path stop_file() const { return folder / "stop"; }
  std::filesystem::path checkpoint() const { return folder / "conf.save"; }
  std::filesystem::path previous_checkpoint() const { return folder / "conf.previous"; }
  std::filesystem::path configuration(std::int64_t trajectory) const;
  std::filesystem::path failed_start(std::int64_t trajectory) const;
};

// Makes the folder for a job. Refuses one of tmLQCD's.
void make_output_folder(const FolderNames& names);

class OutputFolder {
 public:
  // Locks the folder, and removes the drafts that a kill has left.
  explicit OutputFolder(FolderNames names);

  const FolderNames& names() const { return names_; }
  // output.data and the monitors' files, of whichever trajectory.
  std::vector<std::filesystem::path> result_files() const;

  // An IoError if another job has come. Any thread may call it.
  void confirm_lock() { lock_.confirm(); }

  // For a chain: adds the text at the end of its file.
  void write(const MeasuredText& text);
  // The files written since the last call.
  std::set<std::filesystem::path> take_unsynced() { return std::exchange(unsynced_, {}); }

  // For measurements in any order: puts the text in its trajectory's place, in one step.
  void insert(const MeasuredText& text, std::int64_t trajectory) const;

 private:
  FolderNames names_;
  FolderLock lock_;
  std::set<std::filesystem::path> unsynced_;
};

// `path`, or else the first of PATH.2, PATH.3, ... that does not exist.
std::filesystem::path unused_name(const std::filesystem::path& path);

// Keeps a file that is about to be replaced as NAME + suffix, or a name after that, and returns the name.
std::filesystem::path keep_copy(const std::filesystem::path& path, const std::string& suffix);

// The digits after the last dot of a file's name.
std::optional<std::int64_t> numeric_suffix(const std::filesystem::path& path);

}  // namespace trefoil
