#include "results/run_details.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "base/errors.h"
#include "config/action.h"
#include "config/input.h"
#include "measure/spectrum.h"

namespace trefoil {
namespace {

std::filesystem::path run_file_in(const std::filesystem::path& folder) { return folder / "run.h5"; }
bool has_run_file(const std::filesystem::path& folder) {
  return std::filesystem::exists(run_file_in(folder));
}

History series_named(const RunFile& file, const std::string& name) {
  const auto found = file.series.find(name);
  if (found == file.series.end() || found->second.width > 0) return {};
  return {found->second.trajectories, found->second.values};
}

MonomialHistory monomial_named(const RunFile& file, const std::string& name) {
  const auto series = [&](const char* leaf) {
    return series_named(file, fmt::format("monomials/{}/{}", name, leaf));
  };
  MonomialHistory monomial{name, series("force_seconds"), series("force_mean"), series("force_max")};
  const History action = series("action_seconds");
  if (action.trajectories == monomial.seconds.trajectories) {
    for (std::size_t i = 0; i < action.size(); ++i) monomial.seconds.values[i] += action.values[i];
  }
  return monomial;
}

std::vector<Input> inputs_of(const std::vector<JobRecord>& jobs) {
  std::vector<Input> inputs;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const bool is_unchanged = i > 0 && jobs[i].input == jobs[i - 1].input;
    inputs.push_back(is_unchanged ? inputs.back() : parse_input(jobs[i].input, "the input in run.h5"));
  }
  return inputs;
}

std::vector<InputChange> changes_of(const std::vector<JobRecord>& jobs) {
  std::vector<InputChange> changes;
  for (const JobRecord& job : jobs) {
    // What a job has gone back on is no part of the chain.
    std::erase_if(changes,
                  [&](const InputChange& change) { return change.trajectory > job.first_trajectory; });
    std::vector<std::string> lines;
    std::istringstream text(job.changes);
    for (std::string line; std::getline(text, line);) {
      const bool is_housekeeping =
          (line.starts_with("run.") && !line.starts_with("run.thermalise")) || line.starts_with("lattice.");
      if (!is_housekeeping) lines.push_back(line);
    }
    if (!lines.empty()) changes.push_back({job.first_trajectory, fmt::format("{}", fmt::join(lines, "\n"))});
  }
  return changes;
}

// `name` is "flow", or "flow/NAME".
void add_stored_flows(Flows& flows, const RunFile& file, const std::string& name) {
  const Series& times = file.series.at(name + "/time");
  for (std::size_t i = 0; i < times.trajectories.size(); ++i) {
    const auto column = [&](const char* leaf) {
      const auto series = file.series.find(name + leaf);
      if (series == file.series.end() || series->second.trajectories != times.trajectories) {
        throw IoError(fmt::format("its series {}{} is incomplete", name, leaf));
      }
      const std::span<const double> row = series->second.row(i);
      return std::vector<double>(row.begin(),
                                 std::ranges::find_if(row, [](double x) { return std::isnan(x); }));
    };
    FlowCurves flow{column("/time"), column("/energy"), column("/w"), column("/charge")};
    const std::size_t length = flow.times.size();
    if (length == 0 || std::min({flow.energy.size(), flow.slope.size(), flow.charge.size()}) < length)
      continue;
    for (std::size_t k = 0; k < length; ++k) flow.energy[k] *= flow.times[k] * flow.times[k];
    flows.try_emplace(times.trajectories[i], std::move(flow));
  }
}

// An InputError, since the exit code of an IoError would read as the verdict "differs".
RunFile run_file_to_compare(const std::filesystem::path& folder) {
  try {
    return read_run_file(run_file_in(folder));
  } catch (const IoError& error) {
    throw InputError(fmt::format("{}. To do without it, name the folder's output.data", error.what()));
  }
}

// Nothing if the series lacks the trajectory, as it may while a job runs, or disagrees with what was printed.
std::optional<double> unrounded(const History& series, std::int64_t number, double printed) {
  const std::optional<double> value = series.at(number);
  return value && std::abs(*value - printed) <= 1e-12 ? value : std::nullopt;
}

}  // namespace

RunDetails details_of(const RunFile& file, const MonitorFiles& files) {
  RunDetails details;
  const History thermalising = series_named(file, "thermalising");
  for (std::size_t i = 0; i < thermalising.size(); ++i) {
    if (thermalising.values[i] != 0) details.last_without_accept_step = thermalising.trajectories[i];
  }
  details.plaquette = series_named(file, "plaquette");
  for (const auto& [name, series] : file.series) {
    if (!name.starts_with("flow/") || !name.ends_with("/time")) continue;
    const std::string monitor = name.substr(0, name.rfind('/'));
    if (monitor != "flow" || files.flows.empty()) add_stored_flows(details.flows, file, monitor);
  }
  const std::vector<Input> inputs = inputs_of(file.jobs);
  details.series = read_quark_series(file, inputs, files.correlators);
  details.changes = changes_of(file.jobs);
  if (file.jobs.empty()) return details;

  const JobRecord& job = file.jobs.back();
  const Input& input = inputs.back();
  details.physics = physics_of(input);
  details.input = job.input;
  details.machine = fmt::format("{}\n{}\nstarted {}", job.version, job.hardware, job.started);
  for (const JobRecord& each : file.jobs) {
    if (!each.profile_text.empty()) details.profile = each.profile_text;
  }
  details.monomials.push_back(monomial_named(file, config::gauge_name));
  for (const MonomialSpec& monomial : input.hmc.monomials) {
    details.monomials.push_back(monomial_named(file, monomial.name));
  }
  if (const auto* spectrum = find_monitor<SpectrumMonitor>(input.monitors)) {
    for (const SpectrumSeries& series : spectrum->series)
      details.quark_of_spectrum[fmt::format("monomial-{:02}", series.file)] = series.quark.name;
  }
  return details;
}

void restore_all_bits(TrajectoryTable& a, const std::filesystem::path& folder_a, TrajectoryTable& b,
                      const std::filesystem::path& folder_b) {
  if (!has_run_file(folder_a) || !has_run_file(folder_b)) return;
  const RunFile file_a = run_file_to_compare(folder_a);
  const RunFile file_b = run_file_to_compare(folder_b);
  for (const auto& [name, column] :
       {std::pair{"plaquette", &TrajectoryRow::plaquette}, std::pair{"dH", &TrajectoryRow::dh}}) {
    const History series_a = series_named(file_a, name);
    const History series_b = series_named(file_b, name);
    for (TrajectoryRow& row : a.rows) {
      const auto other = std::ranges::lower_bound(b.rows, row.number, {}, &TrajectoryRow::number);
      if (other == b.rows.end() || other->number != row.number) continue;
      const auto value_a = unrounded(series_a, row.number, row.*column);
      const auto value_b = unrounded(series_b, row.number, (*other).*column);
      if (!value_a || !value_b) continue;
      row.*column = *value_a;
      (*other).*column = *value_b;
    }
  }
}

}  // namespace trefoil
