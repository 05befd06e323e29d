#include "results/folder_lock.h"

#include <fmt/core.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>

#include "base/errors.h"
#include "base/log.h"

namespace trefoil {
namespace {

std::string name_of_this_job() {
  utsname host{};
  uname(&host);
  return fmt::format("process {} on {}, since {} ns\n", getpid(), host.nodename,
                     std::chrono::system_clock::now().time_since_epoch().count());
}

}  // namespace

FolderLock::FolderLock(std::filesystem::path file)
    : path_(std::move(file)), owner_(name_of_this_job()), folder_(folder_of(path_), File::Mode::read) {
  // The folder comes first, so that a job which is refused leaves no trace.
  claim(folder_);
  file_ = std::make_unique<File>(path_, File::Mode::append);
  if (file_->claim() == File::Claim::unsupported) {
    log::warning("the file system of {} cannot lock, so a second job there would take over from this one",
                 path_.parent_path().string());
  }
  claim(*file_);
  file_->write(0, owner_);
  file_->resize(std::ssize(owner_));
  file_->sync();
}

void FolderLock::claim(const File& file) const {
  if (file.claim() != File::Claim::held_by_another) return;
  throw IoError(fmt::format("another job is running in {}: it has locked {}", path_.parent_path().string(),
                            path_.string()));
}

void FolderLock::confirm() {
  const std::lock_guard guard(mutex_);
  // Opened anew, since only then must a network file system show what another node has written. All that
  // follows looks at this one opening, as a purge may come between any two calls.
  auto opened = std::make_unique<File>(path_, File::Mode::append);
  std::string name = opened->read_text(0, opened->size());
  if (!file_->is_at(opened->link())) {
    claim(*opened);
    file_ = std::move(opened);
    if (name.empty()) {
      log::warning("{} was removed under this job, which has made it anew", path_.string());
      name = owner_;
    }
  }
  if (name != owner_) {
    throw IoError(
        fmt::format("{} is no longer this job's, so another job may have been in {}. This one "
                    "writes no more; the next goes on from the last checkpoint",
                    path_.string(), path_.parent_path().string()));
  }
  file_->write(0, owner_);
}

}  // namespace trefoil
