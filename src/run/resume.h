// Finds out where the chain in a folder stands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/output_folder.h"
#include "run/simulation.h"

namespace trefoil {

struct Resumption {
  Labels labels;
  Provenance provenance;
  std::vector<std::string> changes;  // of the input
  bool is_newest = true;
};

// Collective; `folder` is there on the first rank. Loads the newest good checkpoint into the simulation, or
// returns nothing if the chain is yet to start. Refuses an input that describes another chain, and a folder
// with results that no checkpoint accounts for.
std::optional<Resumption> load_checkpoint(const Input& input, const FolderNames& names,
                                          const std::optional<OutputFolder>& folder, Simulation& simulation);

// For the first rank. Brings the text files and run.h5 in step with a checkpoint that is followed by
// trajectory `next`, and returns the number of jobs so far.
std::size_t rewind_results(const FolderNames& names, const OutputFolder& folder, std::int64_t next);

}  // namespace trefoil
