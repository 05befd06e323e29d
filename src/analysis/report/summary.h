// A run's histories, and their means after the thermalisation cut.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/report/observables.h"
#include "results/monitor_files.h"
#include "results/run_details.h"
#include "results/trajectory_table.h"

namespace trefoil::analysis {

struct RunData {
  std::string name;
  TrajectoryTable table;
  MonitorFiles monitors;
  RunDetails details;

  History plaquette() const;
  History dh() const;
  History accepted() const;
  History seconds() const;
};

// `path` is a folder, or an output.data file, which is then read alone.
RunData read_run(const std::filesystem::path& path);

struct ReportOptions {
  std::optional<std::int64_t> cut;  // trajectories numbered below it are left out
  std::optional<Plateau> plateau;
};

// An observable is absent if it was not measured after the cut, or if the data do not define it.
using Observable = std::optional<Estimate>;

struct Summary {
  std::int64_t cut = 0;
  std::int64_t suggested_cut = 0;
  Plateau plateau;
  Observable plaquette;
  Observable rectangle;
  Observable acceptance;
  Observable boltzmann_factor;  // exp(-dH)
  Observable dh;
  Observable pcac_mass;
  Observable pion_mass;
  Observable t0;
  Observable w0;
  Observable charge;
  Observable charge_squared;
  Observable seconds;
};

// Throws an InputError if the cut leaves nothing, or the plateau does not fit the lattice.
Summary summarise(const RunData& run, const ReportOptions& options);

struct NamedEstimate {
  std::string key;  // as printed on the terminal
  std::string label;
  Estimate estimate;

  std::string mean() const;
  std::string tau_int() const;
};

// Those that are present, in the order in which they are shown.
std::vector<NamedEstimate> named_estimates(const Summary& summary);

// Which trajectories the means are over, in a sentence.
std::string describe_cut(const RunData& run, const Summary& summary);

using MassFunction = double (*)(std::span<const double>, Plateau);
Observable estimate_mass(const Samples& correlators, MassFunction mass, Plateau plateau);

}  // namespace trefoil::analysis
