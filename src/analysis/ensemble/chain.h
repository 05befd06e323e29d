// One Markov chain: its own folder, and the folders of measurements on its configurations.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/ensemble/finding.h"
#include "results/run_details.h"

namespace trefoil::analysis {

// What the command line says about a folder.
struct FolderOptions {
  std::optional<std::int64_t> cut{};
  std::optional<double> kappa{};
  std::optional<double> mu{};
};

struct ChainData {
  std::string name;
  FolderOptions given;
  TrajectoryTable table;  // without rows, if there are only measurements
  MonitorFiles monitors;
  RunDetails details;
  Findings findings;  // about the files

  History plaquette() const;
  History dh() const { return table.history(&TrajectoryRow::dh); }
  History accepted() const { return table.history(&TrajectoryRow::accepted); }
  History seconds() const { return table.history(&TrajectoryRow::seconds); }
  // The trajectories that have a row or any measurement.
  std::vector<std::int64_t> trajectories() const;

  // The lightest, if run.h5 says that there are sea quarks.
  std::optional<Quark> sea_quark() const;
};

// `path` is a folder, or an output.data file, which is then read alone.
ChainData read_folder(const std::filesystem::path& path);

// A folder of measurements joins the chain that has its plaquettes. If it has none, it joins the chain that
// is named before it.
std::vector<ChainData> join_measurements(std::vector<ChainData> folders);

// How many trajectories, from `first` on, have the same plaquette in both.
struct Likeness {
  std::size_t common = 0;
  std::size_t equal = 0;
};
Likeness compare_plaquettes(const ChainData& a, const ChainData& b, std::int64_t first, double tolerance);

}  // namespace trefoil::analysis
