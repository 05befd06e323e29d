// Plain files. Every failure is an IoError that names the file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace trefoil {

class File {
 public:
  enum class Mode { read, update, create, append };

  File(std::filesystem::path path, Mode mode);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  const std::filesystem::path& path() const { return path_; }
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

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view text);
void append_to_file(const std::filesystem::path& path, std::string_view text);
// Unlike std::filesystem::copy_file, it reports a full disk as such.
void duplicate_file(const std::filesystem::path& from, const std::filesystem::path& to);
void sync_file(const std::filesystem::path& path);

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
