#include "results/run_details.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"
#include "config/action.h"
#include "config/input.h"
#include "measure/correlators.h"
#include "measure/spectrum.h"
#include "results/run_file.h"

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

std::string describe_physics(const Input& input) {
  std::string text = fmt::format("{} · β = {}", fmt::join(input.lattice.size, "×"), input.hmc.gauge.beta);
  for (const Quark& quark : input.quarks) {
    text += fmt::format(" · {}: κ = {}", quark.name, quark.kappa);
    text += quark.is_doublet ? fmt::format(", aμσ = {:.6g}, aμδ = {:.6g}", quark.mu_sigma, quark.mu_delta)
                             : fmt::format(", aμ = {:.6g}", quark.mu);
  }
  return text;
}

RunDetails details_of(const RunFile& file) {
  RunDetails details;
  const History thermalising = series_named(file, "thermalising");
  for (std::size_t i = 0; i < thermalising.size(); ++i) {
    if (thermalising.values[i] != 0) details.last_without_accept_step = thermalising.trajectories[i];
  }
  if (file.jobs.empty()) return details;

  const JobRecord& job = file.jobs.back();
  const Input input = parse_input(job.input, "the input in run.h5");
  details.description = describe_physics(input);
  details.input = job.input;
  details.machine = fmt::format("{}\n{}\nstarted {}", job.version, job.hardware, job.started);
  for (const JobRecord& each : file.jobs) {
    if (!each.profile_text.empty()) details.profile = each.profile_text;
  }
  if (const auto* correlators = find_monitor<CorrelatorMonitor>(input.monitors))
    details.twisted_mass = correlators->quark.mu;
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
  const auto found = std::ranges::lower_bound(series.trajectories, number);
  if (found == series.trajectories.end() || *found != number) return std::nullopt;
  const double value = series.values[found - series.trajectories.begin()];
  return std::abs(value - printed) <= 1e-12 ? std::optional(value) : std::nullopt;
}

}  // namespace

RunDetails read_run_details(const std::filesystem::path& folder) {
  return has_run_file(folder) ? details_of(read_run_file(run_file_in(folder))) : RunDetails{};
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
