// Brings a chain's results in step with its checkpoint. For the first rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "results/output_folder.h"
#include "results/run_file.h"

namespace trefoil {

// The content of run.h5, or none if there is no such file. A damaged one is kept as run.h5.damaged, and
// replaced by what is sound in it.
struct MendedRunFile {
  RunFile content;
  bool was_damaged = false;
};

MendedRunFile mend_run_file(const std::filesystem::path& path);

// Takes out what trajectory `next` and later ones have written, and returns the number of jobs so far. What a
// kill has left is dropped, as the chain makes it again. Anything else is kept under another name: all of it
// if the chain has been set back to an older checkpoint, which is looked for unless `fell_back` explains it.
std::size_t rewind_results(const OutputFolder& folder, std::int64_t next, bool fell_back);

}  // namespace trefoil
