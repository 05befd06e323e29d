// What run.h5 knows beyond the text files. A folder of tmLQCD's has none of it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/trajectory_table.h"

namespace trefoil {

struct MonomialHistory {
  std::string name;
  History seconds;
  History mean_force;  // of sum_a F_a^2 over the links
  History max_force;
};

struct RunDetails {
  std::optional<std::int64_t> last_without_accept_step;
  // Of the newest job.
  std::vector<MonomialHistory> monomials;
  std::string description;  // the lattice and the action, in a line
  std::string input;
  std::string machine;
  std::string profile;
  std::optional<double> twisted_mass;                    // of the correlators' quark
  std::map<std::string, std::string> quark_of_spectrum;  // by the stem of its file
};

// Empty if the folder has no run.h5.
RunDetails read_run_details(const std::filesystem::path& folder);

// output.data rounds to 12 decimals. If both folders have a run.h5, this puts in all the bits.
void restore_all_bits(TrajectoryTable& a, const std::filesystem::path& folder_a, TrajectoryTable& b,
                      const std::filesystem::path& folder_b);

}  // namespace trefoil
