#include "analysis/ensemble/chain.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/errors.h"
#include "results/folder_faults.h"

namespace trefoil::analysis {
namespace {

// Storing the links in 32 bits moves the plaquette by less.
constexpr double same_configuration = 1e-7;

RunDetails details_of_folder(const std::filesystem::path& folder, ChainData& chain) {
  const std::filesystem::path path = folder / "run.h5";
  try {
    if (std::filesystem::exists(path)) return details_of(read_run_file(path), chain.monitors);
  } catch (const Error& error) {
    chain.findings.add(Status::note, "Files", "run.h5 is left out: {}", error.what());
  }
  return details_of({}, chain.monitors);
}

// What made us leave out run.h5 is not said twice.
void audit_folder(const std::filesystem::path& folder, Findings& findings) {
  const std::string last = findings.empty() ? "" : findings.back().text;
  try {
    for (const std::string& fault : folder_faults(folder)) {
      const bool is_named = last.ends_with(fault);
      findings.add(Status::warning, "History", "{}.",
                   is_named ? "run.h5 cannot vouch for the other files" : fault);
    }
  } catch (const Error& error) {
    findings.add(Status::unclear, "History", "The folder could not be searched for gaps{}.",
                 last.ends_with(error.what()) ? "" : fmt::format(": {}", error.what()));
  }
}

void add_series(ChainData& chain, const ChainData& folder) {
  for (const QuarkSeries& series : folder.details.series) {
    const auto known = std::ranges::find(chain.details.series, series.settings, &QuarkSeries::settings);
    if (known == chain.details.series.end()) {
      chain.details.series.push_back(series);
    } else if (const std::size_t twice = fill_from(known->samples, series.samples); twice > 0) {
      chain.findings.add(Status::note, "Files",
                         "{} repeats the {} of {} trajectories. The first measurement of each counts.",
                         folder.name, series.settings.name, twice);
    }
  }
}

void absorb(ChainData& chain, const ChainData& folder) {
  chain.findings.add(Status::note, "Folders", "{} holds measurements on the configurations of {}.",
                     folder.name, chain.name);
  chain.findings.include(folder.findings, folder.name);
  std::optional<Physics>& physics = chain.details.physics;
  if (const std::optional<Physics>& stated = folder.details.physics) {
    if (!physics || (!physics->gauge && stated->gauge)) physics = stated;
    if (const auto difference = first_difference(*physics, *stated, false)) {
      chain.findings.add(Status::warning, "Folders",
                         "The inputs of {} and {} differ in {}. The first counts.", chain.name, folder.name,
                         *difference);
    }
  }
  fill_from(chain.details.plaquette, folder.details.plaquette);
  add_series(chain, folder);
  // Of two flows of one configuration the longer counts.
  for (const auto& [number, flow] : folder.monitors.flows) {
    FlowCurves& kept = chain.monitors.flows.try_emplace(number, flow).first->second;
    if (flow.times.back() > kept.times.back()) kept = flow;
  }
  for (SpectrumHistory spectrum : folder.monitors.spectra) {
    spectrum.name += " in " + folder.name;
    chain.monitors.spectra.push_back(std::move(spectrum));
  }
}

// Chains that branched from one share their first plaquettes, so the best match counts.
std::vector<ChainData>::iterator chain_of(const ChainData& folder, std::vector<ChainData>& chains) {
  auto best = chains.end();
  std::size_t most_equal = 0;
  for (auto chain = chains.begin(); chain != chains.end(); ++chain) {
    const auto [common, equal] =
        compare_plaquettes(folder, *chain, std::numeric_limits<std::int64_t>::min(), same_configuration);
    if (2 * equal <= common || equal <= most_equal) continue;
    best = chain;
    most_equal = equal;
  }
  return best;
}

}  // namespace

History ChainData::plaquette() const {
  return table.rows.empty() ? details.plaquette : table.history(&TrajectoryRow::plaquette);
}

std::vector<std::int64_t> ChainData::trajectories() const {
  if (History rows = plaquette(); !rows.empty()) return std::move(rows.trajectories);
  std::set<std::int64_t> measured;
  for (const auto& [number, flow] : monitors.flows) measured.insert(number);
  for (const QuarkSeries& series : details.series) {
    measured.insert(series.samples.trajectories.begin(), series.samples.trajectories.end());
  }
  return {measured.begin(), measured.end()};
}

std::optional<Quark> ChainData::sea_quark() const {
  if (!details.physics || details.physics->sea.empty()) return std::nullopt;
  return details.physics->sea.front();
}

ChainData read_folder(const std::filesystem::path& path) {
  ChainData chain;
  chain.name = std::filesystem::weakly_canonical(path).filename().string();
  const bool is_folder = std::filesystem::is_directory(path);
  if (!is_folder || std::filesystem::exists(path / "output.data")) chain.table = read_trajectories(path);
  for (const std::string& note : chain.table.notes)
    chain.findings.add(Status::note, "output.data", "{}", note);
  if (!is_folder) return chain;

  chain.monitors = read_monitor_files(path);
  for (const std::string& note : chain.monitors.notes) chain.findings.add(Status::note, "Files", "{}", note);
  chain.details = details_of_folder(path, chain);
  audit_folder(path, chain.findings);
  chain.monitors.flows.merge(chain.details.flows);
  for (SpectrumHistory& spectrum : chain.monitors.spectra) {
    const auto quark = chain.details.quark_of_spectrum.find(spectrum.name);
    if (quark != chain.details.quark_of_spectrum.end()) spectrum.name = quark->second;
  }
  if (chain.trajectories().empty()) {
    throw InputError(fmt::format("{} holds neither an output.data nor measurements{}", path.string(),
                                 chain.findings.empty() ? "" : ". " + chain.findings.front().text));
  }
  return chain;
}

Likeness compare_plaquettes(const ChainData& a, const ChainData& b, std::int64_t first, double tolerance) {
  const History first_plaquettes = a.plaquette().from(first);
  const History second_plaquettes = b.plaquette();
  Likeness likeness;
  for (std::size_t i = 0; i < first_plaquettes.size(); ++i) {
    if (const auto other = second_plaquettes.at(first_plaquettes.trajectories[i])) {
      ++likeness.common;
      likeness.equal += std::abs(*other - first_plaquettes.values[i]) <= tolerance ? 1 : 0;
    }
  }
  return likeness;
}

std::vector<ChainData> join_measurements(std::vector<ChainData> folders) {
  std::vector<ChainData> chains;
  std::vector<std::pair<ChainData, std::size_t>> measurements;  // each with the number of chains before it
  for (ChainData& folder : folders) {
    if (folder.table.rows.empty()) {
      measurements.emplace_back(std::move(folder), chains.size());
    } else {
      chains.push_back(std::move(folder));
    }
  }
  for (auto& [folder, chains_before] : measurements) {
    auto chain = chain_of(folder, chains);
    if (folder.plaquette().empty() && chains_before > 0) {
      chain = chains.begin() + static_cast<std::ptrdiff_t>(chains_before - 1);
    }
    if (chain == chains.end()) {
      chains.push_back(std::move(folder));
    } else {
      absorb(*chain, folder);
    }
  }
  return chains;
}

}  // namespace trefoil::analysis
