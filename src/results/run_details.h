// What run.h5 knows beyond the text files. A folder of tmLQCD's has none of it.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/monitor_files.h"
#include "results/physics.h"
#include "results/quark_series.h"
#include "results/run_file.h"
#include "results/trajectory_table.h"

namespace trefoil {

struct MonomialHistory {
  std::string name;
  History seconds;
  History mean_force;  // of sum_a F_a^2 over the links
  History max_force;
};

struct InputChange {
  std::int64_t trajectory = 0;  // the first with the new input
  std::string lines;
};

struct RunDetails {
  std::optional<std::int64_t> last_without_accept_step;
  History plaquette;
  std::vector<QuarkSeries> series;
  Flows flows;                       // those that the text files lack
  std::vector<InputChange> changes;  // but for those of the chain's length, saving and ranks
  // Of the newest job.
  std::optional<Physics> physics;
  std::vector<MonomialHistory> monomials;
  std::string input;
  std::string machine;
  std::string profile;
  std::map<std::string, std::string> quark_of_spectrum;  // by the stem of its file
};

// `files` are the folder's text files. Their correlators come back among the series, with their quarks.
RunDetails details_of(const RunFile& file, const MonitorFiles& files);

// output.data rounds to 12 decimals. If both folders have a run.h5, this puts in all the bits.
void restore_all_bits(TrajectoryTable& a, const std::filesystem::path& folder_a, TrajectoryTable& b,
                      const std::filesystem::path& folder_b);

}  // namespace trefoil
