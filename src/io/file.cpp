#include "io/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include "base/errors.h"

namespace trefoil {

File::File(std::filesystem::path path, Mode mode) : path_(std::move(path)) {
  constexpr std::array flags{O_RDONLY, O_RDWR, O_RDWR | O_CREAT | O_TRUNC, O_RDWR | O_CREAT};
  descriptor_ = ::open(path_.c_str(), flags.at(static_cast<std::size_t>(mode)) | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(mode == Mode::read ? "open" : "write");
}

File::~File() { ::close(descriptor_); }

void File::fail(std::string_view verb) const {
  throw IoError(fmt::format("cannot {} {}: {}", verb, path_.string(), std::system_category().message(errno)));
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

Draft::Draft(const std::filesystem::path& target) : target_(target), path_(name_for(target)) {
  // The ranks of a killed job may still have an earlier draft open.
  ::unlink(path_.c_str());
}

Draft::~Draft() { ::unlink(path_.c_str()); }

std::filesystem::path Draft::name_for(const std::filesystem::path& target) {
  return target.parent_path() / ("." + target.filename().string() + ".tmp");
}

void Draft::publish() const {
  sync_file(path_);
  std::filesystem::rename(path_, target_);
  sync_file(std::filesystem::absolute(target_).parent_path());
}

}  // namespace trefoil
