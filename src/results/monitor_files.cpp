#include "results/monitor_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "base/errors.h"
#include "measure/registry.h"
#include "results/text_table.h"

namespace trefoil {
namespace {

using Path = std::filesystem::path;

double finite_field(const TextTable& table, const TextRow& row, std::size_t column) {
  const double value = table.real(row, column);
  if (!std::isfinite(value)) table.reject(row, fmt::format("column {} is not finite", column + 1));
  return value;
}

// PP is even about the source and about T/2, and PA is odd, so it vanishes at both.
std::vector<double> read_folded_correlators(const Path& path) {
  const TextTable table(path);
  std::vector<double> pp;
  std::vector<double> pa;
  for (const TextRow& row : table.rows()) {
    const std::int64_t code = table.integer(row, 0);
    const double forward = finite_field(table, row, 3);
    const double backward = finite_field(table, row, 4);
    if (code == 1) pp.push_back((forward + backward) / 2);
    if (code == 2) pa.push_back((forward - backward) / 2);
  }
  if (pp.size() < 2 || pp.size() != pa.size()) {
    throw InputError(fmt::format("{}: the correlators are incomplete", path.string()));
  }
  pp.front() *= 2;
  pp.back() *= 2;
  pa.front() = pa.back() = 0;
  pp.insert(pp.end(), pa.begin(), pa.end());
  return pp;
}

struct FlowFile {
  std::vector<double> times;
  std::vector<double> energy;
  std::vector<double> slope;
  double charge = 0;
};

FlowFile read_flow_file(const Path& path) {
  const TextTable table(path);
  FlowFile flow;
  for (const TextRow& row : table.rows()) {
    if (row.fields.front() == "traj") continue;
    flow.times.push_back(finite_field(table, row, 1));
    flow.energy.push_back(finite_field(table, row, 6));
    flow.slope.push_back(finite_field(table, row, 7));
    flow.charge = finite_field(table, row, 8);
  }
  if (flow.times.empty()) throw InputError(fmt::format("{}: no flow time", path.string()));
  return flow;
}

SpectrumHistory read_spectrum_file(const Path& path) {
  const TextTable table(path);
  std::map<std::int64_t, std::array<double, 4>> by_number;
  for (const TextRow& row : table.rows()) {
    auto& values = by_number[table.integer(row, 0)];
    for (std::size_t k = 0; k < values.size(); ++k) values[k] = finite_field(table, row, k + 1);
  }
  SpectrumHistory spectrum;
  spectrum.name = path.stem().string();
  for (const auto& [number, values] : by_number) {
    spectrum.lowest.add(number, values[0]);
    spectrum.highest.add(number, values[1]);
    spectrum.lower_bound.add(number, values[2]);
    spectrum.upper_bound.add(number, values[3]);
  }
  return spectrum;
}

History read_reversibility_file(const Path& path) {
  const TextTable table(path);
  std::map<std::int64_t, double> by_number;
  for (const TextRow& row : table.rows()) by_number[table.integer(row, 0)] = std::abs(table.real(row, 3));
  History history;
  for (const auto& [number, violation] : by_number) history.add(number, violation);
  return history;
}

// Keeps the files of the most common shape, and returns how many others there were.
template <class File, class Shape>
std::size_t keep_common_shape(std::multimap<std::int64_t, File>& files, Shape shape) {
  if (files.empty()) return 0;
  std::map<decltype(shape(File{})), int> counts;
  for (const auto& [number, file] : files) ++counts[shape(file)];
  // Of equally common shapes the last, which is the longer one.
  const auto common = std::max_element(counts.rbegin(), counts.rend(), [](const auto& a, const auto& b) {
                        return a.second < b.second;
                      })->first;
  return std::erase_if(files, [&](const auto& entry) { return shape(entry.second) != common; });
}

Samples average_over_sources(const std::multimap<std::int64_t, std::vector<double>>& files) {
  Samples samples;
  for (auto file = files.begin(); file != files.end();) {
    const std::int64_t number = file->first;
    std::vector<std::vector<double>> sources;
    for (; file != files.end() && file->first == number; ++file) sources.push_back(file->second);
    samples.trajectories.push_back(number);
    samples.values.push_back(column_means(sources));
  }
  return samples;
}

FlowHistory join_flow_files(const std::multimap<std::int64_t, FlowFile>& files) {
  FlowHistory flow;
  for (const auto& [number, file] : files) {
    if (!flow.charge.empty() && flow.charge.trajectories.back() == number) continue;
    flow.times = file.times;
    flow.energy.values.push_back(file.energy);
    flow.slope.values.push_back(file.slope);
    flow.charge.add(number, file.charge);
  }
  flow.energy.trajectories = flow.slope.trajectories = flow.charge.trajectories;
  return flow;
}

}  // namespace

Samples Samples::from(std::int64_t first) const {
  const auto skipped = std::ranges::lower_bound(trajectories, first) - trajectories.begin();
  return {{trajectories.begin() + skipped, trajectories.end()}, {values.begin() + skipped, values.end()}};
}

MonitorFiles read_monitor_files(const Path& folder) {
  std::vector<Path> paths(std::filesystem::directory_iterator(folder), {});
  std::ranges::sort(paths);

  MonitorFiles monitors;
  std::multimap<std::int64_t, std::vector<double>> correlators;
  std::multimap<std::int64_t, FlowFile> flows;
  std::vector<std::string> unreadable;
  for (const Path& path : paths) {
    const std::optional<MonitorFile> file = identify_monitor_file(path.filename());
    if (!file || file->is_named) continue;
    try {
      if (file->key == "correlators") {
        correlators.emplace(file->trajectory.value_or(0), read_folded_correlators(path));
      } else if (file->key == "flow") {
        flows.emplace(file->trajectory.value_or(0), read_flow_file(path));
      } else if (file->key == "spectrum") {
        SpectrumHistory spectrum = read_spectrum_file(path);
        if (!spectrum.lowest.empty()) monitors.spectra.push_back(std::move(spectrum));
      } else if (file->key == "reversibility") {
        monitors.reversibility = read_reversibility_file(path);
      }
    } catch (const InputError& error) {
      unreadable.emplace_back(error.what());
    }
  }

  if (!unreadable.empty()) {
    monitors.notes.push_back(fmt::format("Measurement files left out as unreadable: {}. The first is {}.",
                                         unreadable.size(), unreadable.front()));
  }
  const auto note_others = [&](std::size_t count, std::string_view difference) {
    if (count > 0)
      monitors.notes.push_back(fmt::format("Files left out for having {}: {}.", difference, count));
  };
  note_others(keep_common_shape(correlators, [](const std::vector<double>& file) { return file.size(); }),
              "another time extent than most correlators");
  note_others(keep_common_shape(flows, [](const FlowFile& file) { return file.times; }),
              "other flow times than most flows");
  monitors.correlators = average_over_sources(correlators);
  monitors.flow = join_flow_files(flows);
  return monitors;
}

}  // namespace trefoil
