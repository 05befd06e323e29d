// What is missing from a folder of ours, or does not belong to its chain.
#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "results/run_file.h"

namespace trefoil {

// A sentence for each fault: a gap in output.data or run.h5, rows in which they differ, a stray line, a
// monitor's text that is missing or fails its checksum, and a conf.NNNN of an abandoned branch. It only
// reads, so a job may be running. A folder with neither a checkpoint of ours nor a run.h5 has none. Throws a
// SystemError if a file cannot be read.
std::vector<std::string> folder_faults(const std::filesystem::path& folder);

// The trajectories for which a monitor's text is missing, or is not what was written.
std::set<std::int64_t> trajectories_with_faulty_texts(const std::filesystem::path& folder,
                                                      const RunFile& run);

}  // namespace trefoil
