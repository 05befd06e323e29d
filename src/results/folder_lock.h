// Keeps a second job out of a folder. There are three guards, since each can fail:
//   a lock on the folder itself   cannot be removed, but may hold on one node only;
//   a lock on trefoil.lock        holds between nodes, but goes with the file, as in a purge of old files;
//   the job's name in that file   needs no locks: the newer job writes its own, and the older one stops.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "io/file.h"

namespace trefoil {

class FolderLock {
 public:
  // `file` is trefoil.lock. An IoError if another job holds the folder.
  explicit FolderLock(std::filesystem::path file);

  // To be called before each write, from any thread. An IoError if another job has come. It renews the
  // file's date, and makes it anew if it is gone.
  void confirm();

 private:
  void claim(const File& file) const;

  std::filesystem::path path_;
  std::string owner_;
  File folder_;
  std::unique_ptr<File> file_;
  std::mutex mutex_;
};

}  // namespace trefoil
