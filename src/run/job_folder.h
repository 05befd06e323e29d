// A job's hold on its output folder. Every rank reaches the folder that was locked, whatever becomes of its
// name. All member functions are collective.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "io/io_group.h"
#include "results/output_folder.h"

namespace trefoil {

class JobFolder {
 public:
  // Makes the folder, locks it, and starts the log there. `check` may refuse it first.
  JobFolder(const IoGroup& io, std::filesystem::path folder,
            const std::function<void(const FolderNames&)>& check = {});

  // Does `work` on the first rank, if the lock is still this job's.
  void write(const IoGroup& io, const std::function<void(OutputFolder&)>& work);

  // A job whose folder was moved saves its work and fails, or the next would start anew under the old name.
  bool has_its_name(const IoGroup& io) const;
  void require_its_name(const IoGroup& io) const;

  const FolderNames names;
  std::optional<PinnedFolder> pin;
  std::optional<OutputFolder> files;  // on the first rank
};

}  // namespace trefoil
