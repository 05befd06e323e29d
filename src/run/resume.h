// Finds out where the chain in a folder stands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/job_folder.h"
#include "run/simulation.h"

namespace trefoil {

struct Resumption {
  Labels labels;
  Provenance provenance;
  std::vector<std::string> changes;  // of the input
  bool is_newest = true;
};

// Collective. Loads the newest good checkpoint into the simulation, or returns nothing if the chain is yet to
// start. Refuses an input that describes another chain, and a folder with results that no checkpoint accounts
// for.
std::optional<Resumption> load_checkpoint(const Input& input, const JobFolder& folder,
                                          Simulation& simulation);

}  // namespace trefoil
