#include "io/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/errors.h"

namespace trefoil {

namespace {

// The pinned folder: how paths in it start, and what takes the place of that.
std::string pinned_start;
std::string pinned_link;

[[noreturn]] void fail_on(const std::filesystem::path& path, std::string_view verb, int error = errno) {
  throw SystemError(
      fmt::format("cannot {} {}: {}", verb, path.string(), std::system_category().message(error)));
}

}  // namespace

File::File(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  constexpr std::array flags{O_RDONLY, O_RDWR, O_RDWR | O_CREAT | O_TRUNC, O_RDWR | O_CREAT, O_PATH};
  descriptor_ =
      ::open(pinned_path(path_).c_str(), flags.at(static_cast<std::size_t>(mode)) | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(mode == Mode::read || mode == Mode::name ? "open" : "write");
}

File::~File() { ::close(descriptor_); }

void File::fail(std::string_view verb) const { fail_on(path_, verb); }

std::filesystem::path File::link() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

bool File::is_at(const std::filesystem::path& path) const {
  std::error_code ignored;
  return std::filesystem::equivalent(link(), path, ignored);
}

std::int64_t File::size() const {
  struct stat status {};
  if (::fstat(descriptor_, &status) != 0) fail("read");
  return status.st_size;
}

void File::read(std::int64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = ::pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (done < 0) fail("read");
    if (done == 0) throw IoError(fmt::format("{} is truncated at byte {}", path_.string(), offset));
    bytes = bytes.subspan(done);
    offset += done;
  }
}

std::string File::read_text(std::int64_t offset, std::int64_t length) const {
  std::string text(length, '\0');
  read(offset, std::as_writable_bytes(std::span(text)));
  return text;
}

void File::write(std::int64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t done = ::pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (done < 0) fail("write");
    bytes = bytes.subspan(done);
    offset += done;
  }
}

void File::stream(std::int64_t offset, std::int64_t length,
                  const std::function<void(std::string_view)>& take) const {
  constexpr std::int64_t piece = 1 << 18;
  for (std::int64_t done = 0; done < length; done += piece)
    take(read_text(offset + done, std::min(piece, length - done)));
}

void File::resize(std::int64_t size) const {
  if (::ftruncate(descriptor_, size) != 0) fail("write");
}

void File::reserve(std::int64_t size) const {
  // Not posix_fallocate, which writes every block where the file system lacks the call.
  if (::fallocate(descriptor_, 0, 0, size) != 0 && errno != EOPNOTSUPP) fail("write");
}

void File::sync() const {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail("write");  // EINVAL: nothing there to sync
}

File::Claim File::claim() const {
  if (::flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return Claim::granted;
  return errno == EWOULDBLOCK ? Claim::held_by_another : Claim::unsupported;
}

PinnedFolder::PinnedFolder(const std::filesystem::path& folder) : folder_(folder, File::Mode::name) {
  pinned_start = folder / "";
  pinned_link = folder_.link() / "";
}

PinnedFolder::~PinnedFolder() { pinned_start = pinned_link = ""; }

std::optional<std::filesystem::path> PinnedFolder::new_name() const {
  if (folder_.is_at(folder_.path())) return std::nullopt;
  return std::filesystem::read_symlink(folder_.link());
}

std::filesystem::path pinned_path(const std::filesystem::path& path) {
  if (!path.native().starts_with(pinned_start)) return path;
  return pinned_link + path.native().substr(pinned_start.size());
}

std::filesystem::path folder_of(std::filesystem::path path) { return path.replace_filename("."); }

bool file_exists(const std::filesystem::path& path) {
  std::error_code error;
  const bool exists = std::filesystem::exists(pinned_path(path), error);
  if (error) fail_on(path, "look for", error.value());
  return exists;
}

bool has_second_name(const std::filesystem::path& path) {
  struct stat status {};
  if (::lstat(pinned_path(path).c_str(), &status) != 0) fail_on(path, "look for");
  return S_ISLNK(status.st_mode) || status.st_nlink > 1;
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(pinned_path(folder / "."), error))
    files.push_back(folder / entry.path().filename());
  if (error) fail_on(folder, "list", error.value());
  std::ranges::sort(files);
  return files;
}

void remove_file(const std::filesystem::path& path) {
  if (::unlink(pinned_path(path).c_str()) != 0 && errno != ENOENT) fail_on(path, "remove");
}

void rename_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  if (::rename(pinned_path(from).c_str(), pinned_path(to).c_str()) != 0) fail_on(to, "write");
}

std::string read_file(const std::filesystem::path& path) {
  const File file(path, File::Mode::read);
  return file.read_text(0, file.size());
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  File(path, File::Mode::create).write(0, text);
}

void append_to_file(const std::filesystem::path& path, std::string_view text) {
  const File file(path, File::Mode::append);
  file.write(file.size(), text);
}

void duplicate_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  const File source(from, File::Mode::read);
  const File target(to, File::Mode::create);
  source.stream(0, source.size(), [&](std::string_view piece) { target.write(target.size(), piece); });
}

void sync_file(const std::filesystem::path& path) { File(path, File::Mode::read).sync(); }

void replace_file(const std::filesystem::path& path, std::string_view text) {
  const Draft draft(path);
  write_file(draft.path(), text);
  draft.publish();
}

void replace_by_copy(const std::filesystem::path& path, const std::filesystem::path& source) {
  const Draft draft(path);
  if (::link(pinned_path(source).c_str(), pinned_path(draft.path()).c_str()) != 0)
    duplicate_file(source, draft.path());
  draft.publish();
}

void read_twice_if_faulty(const std::function<void()>& read) {
  try {
    read();
  } catch (const SystemError&) {
    throw;
  } catch (const IoError& error) {
    read();
    throw SystemError(fmt::format("{}; but a second reading found no fault, so run again", error.what()));
  }
}

Draft::Draft(const std::filesystem::path& target) : target_(target), path_(name_for(target)) {
  // The ranks of a killed job may still have an earlier draft open.
  ::unlink(pinned_path(path_).c_str());
}

Draft::~Draft() { ::unlink(pinned_path(path_).c_str()); }

std::filesystem::path Draft::name_for(const std::filesystem::path& target) {
  return std::filesystem::path(target).replace_filename("." + target.filename().string() + ".tmp");
}

void Draft::publish() const {
  sync_file(path_);
  rename_file(path_, target_);
  sync_file(folder_of(target_));
}

}  // namespace trefoil
