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

class OutputFolder {
 public:
  // Makes the folder and locks it. Refuses one of tmLQCD's, and one that another job has locked.
  explicit OutputFolder(FolderNames names);

  // output.data and the monitors' files, of whichever trajectory.
  std::vector<std::filesystem::path> result_files() const;

  // Removes what trajectory `next` and later ones have written.
  void rewind(std::int64_t next) const;

  void write(const MeasuredText& text);
  // The files written since the last call.
  std::set<std::filesystem::path> take_unsynced() { return std::exchange(unsynced_, {}); }

 private:
  FolderNames names_;
  std::optional<File> lock_;
  std::set<std::filesystem::path> unsynced_;
};

// Renames a file to NAME.damaged, or to NAME.damaged.2 and so on, and returns that name.
std::filesystem::path set_aside(const std::filesystem::path& path);

// The lines of a file before its first row of trajectory `next` or later, less a last line that a kill has
// cut short. A row starts with its trajectory, or follows a line "# trajectory N".
std::string rows_before(const std::string& text, std::int64_t next);

// The digits after the last dot of a file's name.
std::optional<std::int64_t> numeric_suffix(const std::filesystem::path& path);

}  // namespace trefoil
