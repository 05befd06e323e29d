// Plain files. Every failure is an IoError that names the file, and a SystemError if a call failed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.h"

namespace trefoil {

// The system has failed or refused a call. That says nothing about the file's content, and may pass.
struct SystemError : IoError {
  using IoError::IoError;
};

class File {
 public:
  enum class Mode { read, update, create, append, name };  // `name` serves only `link` and `is_at`

  File(std::filesystem::path path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const std::filesystem::path& path() const { return path_; }
  // A path that leads to this file whatever becomes of its name, and whether another path does now.
  std::filesystem::path link() const;
  bool is_at(const std::filesystem::path& path) const;
  std::int64_t size() const;
  void read(std::int64_t offset, std::span<std::byte> bytes) const;
  std::string read_text(std::int64_t offset, std::int64_t length) const;
  void write(std::int64_t offset, std::span<const std::byte> bytes) const;
  void write(std::int64_t offset, std::string_view text) const {
    write(offset, std::as_bytes(std::span(text)));
  }
  // Passes a stretch of the file to `take`, a piece at a time.
  void stream(std::int64_t offset, std::int64_t length,
              const std::function<void(std::string_view)>& take) const;
  void resize(std::int64_t size) const;
  // Grows the file and claims its blocks, so that a full disk shows now.
  void reserve(std::int64_t size) const;
  void sync() const;

  enum class Claim { granted, held_by_another, unsupported };
  // An exclusive lock, which ends with this object or its process.
  Claim claim() const;

 private:
  [[noreturn]] void fail(std::string_view verb) const;

  std::filesystem::path path_;
  int descriptor_;
};

// While this exists, a path that starts with `folder` means the folder that had the name then, even if it is
// renamed and another takes its place. That holds for all of this header. A process has at most one.
class PinnedFolder {
 public:
  explicit PinnedFolder(const std::filesystem::path& folder);
  ~PinnedFolder();
  PinnedFolder(const PinnedFolder&) = delete;
  PinnedFolder& operator=(const PinnedFolder&) = delete;

  // Where the folder is now, if it has lost its name.
  std::optional<std::filesystem::path> new_name() const;

 private:
  File folder_;
};

// The path to hand to a library, so that it too reaches the pinned folder.
std::filesystem::path pinned_path(const std::filesystem::path& path);
std::filesystem::path folder_of(std::filesystem::path path);

bool file_exists(const std::filesystem::path& path);
// Whether it is a symbolic link, or one of several hard links.
bool has_second_name(const std::filesystem::path& path);
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder);  // sorted
void remove_file(const std::filesystem::path& path);
void rename_file(const std::filesystem::path& from, const std::filesystem::path& to);

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view text);
void append_to_file(const std::filesystem::path& path, std::string_view text);
// Unlike std::filesystem::copy_file, it reports a full disk as such.
void duplicate_file(const std::filesystem::path& from, const std::filesystem::path& to);
void sync_file(const std::filesystem::path& path);

// Both change `path` in one step, so it is whole at every moment. The second shares the storage of `source`
// where the file system can, so neither file may then be changed in place.
void replace_file(const std::filesystem::path& path, std::string_view text);
void replace_by_copy(const std::filesystem::path& path, const std::filesystem::path& source);

// A file counts as damaged only if `read` finds it so twice. A fault that passes becomes a SystemError.
void read_twice_if_faulty(const std::function<void()>& read);

// A hidden name beside `target`, to write under. The file goes with this object, unless published.
class Draft {
 public:
  explicit Draft(const std::filesystem::path& target);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  static std::filesystem::path name_for(const std::filesystem::path& target);
  const std::filesystem::path& path() const { return path_; }
  // Syncs the draft, gives it the target's name, and syncs the folder.
  void publish() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path path_;
};

}  // namespace trefoil
