// Converts an input of tmLQCD's hmc_tm, offline_measurement or invert.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/input.h"

namespace trefoil {

struct Imported {
  Input input;                     // gives tmLQCD's trajectories
  std::vector<std::string> notes;  // what the user should know, each with file and line
};

// The start file and nstore_counter are taken to lie beside `file`. Both functions throw an InputError for
// what is malformed or not supported. `ranks` is the number of MPI ranks that tmLQCD ran on.
Imported import_tmlqcd(const std::filesystem::path& file, std::optional<int> ranks = {});
Imported import_tmlqcd_text(std::string_view text, const std::filesystem::path& file,
                            std::optional<int> ranks = {});

}  // namespace trefoil
