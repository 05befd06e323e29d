#include "analysis/report/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"

namespace trefoil::analysis {
namespace {

// In a shorter history, drift cannot be told from noise.
constexpr std::size_t fewest_rows_to_suggest_a_cut = 10;

Observable mean_if_measured(const History& history) {
  return history.empty() ? Observable() : estimate_mean(history);
}

Observable function_if_defined(const Samples& samples, const FunctionOfMeans& function) {
  if (samples.empty()) return std::nullopt;
  const Estimate estimate = estimate_function(samples.trajectories, samples.values, function);
  return std::isfinite(estimate.value) ? Observable(estimate) : std::nullopt;
}

std::int64_t cut_for_run(const RunData& run) {
  const auto& rows = run.table.rows;
  std::int64_t cut =
      rows.size() < fewest_rows_to_suggest_a_cut ? rows.front().number : suggest_cut(run.plaquette());
  if (const auto last = run.details.last_without_accept_step; last && *last < rows.back().number) {
    cut = std::max(cut, *last + 1);
  }
  return cut;
}

void add_chain_means(Summary& summary, const RunData& run) {
  History rectangle;
  History dh;
  History boltzmann_factor;
  for (const TrajectoryRow& row : run.table.rows) {
    if (row.number < summary.cut) continue;
    if (row.rectangle) rectangle.add(row.number, *row.rectangle);
    if (std::isfinite(row.dh)) dh.add(row.number, row.dh);
    boltzmann_factor.add(row.number, std::isnan(row.dh) ? 0 : std::exp(-row.dh));
  }
  summary.plaquette = mean_if_measured(run.plaquette().from(summary.cut));
  summary.rectangle = mean_if_measured(rectangle);
  summary.acceptance = mean_if_measured(run.accepted().from(summary.cut));
  summary.boltzmann_factor = mean_if_measured(boltzmann_factor);
  summary.dh = mean_if_measured(dh);
  summary.seconds = mean_if_measured(run.seconds().from(summary.cut));
}

void add_masses(Summary& summary, const Samples& correlators, const std::optional<Plateau>& chosen) {
  if (correlators.empty()) return;
  const int half = half_time_extent(correlators.values.front());
  summary.plateau = chosen.value_or(Plateau{std::max(half / 2, 1), half - 1});
  const auto [first, last] = summary.plateau;
  if (first < 1 || first > last || last >= half) {
    if (!chosen) return;
    throw InputError(
        fmt::format("--plateau {},{} must be in order and lie within 1,{}", first, last, half - 1));
  }
  const Samples kept = correlators.from(summary.cut);
  summary.pcac_mass = estimate_mass(kept, pcac_mass, summary.plateau);
  summary.pion_mass = estimate_mass(kept, pion_mass, summary.plateau);
}

void add_flow_means(Summary& summary, const FlowHistory& flow) {
  const auto crossing = [&](std::span<const double> curve) {
    return flow_time_at_reference(flow.times, curve);
  };
  summary.t0 = function_if_defined(flow.energy.from(summary.cut), crossing);
  summary.w0 = function_if_defined(flow.slope.from(summary.cut),
                                   [&](std::span<const double> curve) { return std::sqrt(crossing(curve)); });
  History charge = flow.charge.from(summary.cut);
  summary.charge = mean_if_measured(charge);
  for (double& value : charge.values) value *= value;
  summary.charge_squared = mean_if_measured(charge);
}

}  // namespace

History RunData::plaquette() const { return table.history(&TrajectoryRow::plaquette); }
History RunData::dh() const { return table.history(&TrajectoryRow::dh); }
History RunData::accepted() const { return table.history(&TrajectoryRow::accepted); }
History RunData::seconds() const { return table.history(&TrajectoryRow::seconds); }

RunData read_run(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path) && !std::filesystem::exists(path / "output.data")) {
    throw InputError(
        fmt::format("{} holds no chain, as it has no output.data. To report on the results of `trefoil "
                    "measure`, copy the chain's output.data into their folder",
                    path.string()));
  }
  RunData run;
  run.table = read_trajectories(path);
  run.name = std::filesystem::weakly_canonical(path).filename().string();
  if (std::filesystem::is_directory(path)) {
    run.monitors = read_monitor_files(path);
    try {
      run.details = read_run_details(path);
    } catch (const Error& error) {
      run.monitors.notes.push_back(fmt::format("run.h5 is left out: {}", error.what()));
    }
    for (SpectrumHistory& spectrum : run.monitors.spectra) {
      const auto quark = run.details.quark_of_spectrum.find(spectrum.name);
      if (quark != run.details.quark_of_spectrum.end()) spectrum.name = quark->second;
    }
  }
  return run;
}

Observable estimate_mass(const Samples& correlators, MassFunction mass, Plateau plateau) {
  return function_if_defined(correlators,
                             [&](std::span<const double> means) { return mass(means, plateau); });
}

Summary summarise(const RunData& run, const ReportOptions& options) {
  Summary summary;
  summary.suggested_cut = cut_for_run(run);
  summary.cut = options.cut.value_or(summary.suggested_cut);
  if (const std::int64_t last = run.table.rows.back().number; summary.cut > last) {
    throw InputError(
        fmt::format("--cut {} leaves nothing: the last trajectory is number {}", summary.cut, last));
  }
  add_chain_means(summary, run);
  add_masses(summary, run.monitors.correlators, options.plateau);
  add_flow_means(summary, run.monitors.flow);
  return summary;
}

std::string NamedEstimate::mean() const { return with_error(estimate.value, estimate.error); }

std::string NamedEstimate::tau_int() const {
  return estimate.tau_int_error > 0 ? with_error(estimate.tau_int, estimate.tau_int_error) : "-";
}

std::vector<NamedEstimate> named_estimates(const Summary& summary) {
  std::vector<NamedEstimate> named;
  const auto add = [&](const char* key, const char* label, const Observable& observable) {
    if (observable) named.push_back({key, label, *observable});
  };
  add("plaquette", "Plaquette", summary.plaquette);
  add("rectangle", "Rectangle", summary.rectangle);
  add("acceptance", "Acceptance", summary.acceptance);
  add("exp(-dH)", "⟨exp(−dH)⟩", summary.boltzmann_factor);
  add("dH", "⟨dH⟩", summary.dh);
  add("pcac_mass", "PCAC mass, am", summary.pcac_mass);
  add("pion_mass", "Pion mass, aM", summary.pion_mass);
  add("t0", "t₀/a²", summary.t0);
  add("w0", "w₀/a", summary.w0);
  add("Q", "Topological charge ⟨Q⟩", summary.charge);
  add("Q^2", "⟨Q²⟩", summary.charge_squared);
  add("seconds", "Seconds per trajectory", summary.seconds);
  return named;
}

std::string describe_cut(const RunData& run, const Summary& summary) {
  const History kept = run.plaquette().from(summary.cut);
  std::string text = fmt::format(
      "Means over {} of {} trajectories, numbers {} to {}; the suggested cut is {}.", kept.size(),
      run.table.rows.size(), kept.trajectories.front(), kept.trajectories.back(), summary.suggested_cut);
  if (summary.pcac_mass || summary.pion_mass) {
    text += fmt::format(" Masses from t = {} to {}.", summary.plateau.first, summary.plateau.last);
  }
  return text;
}

}  // namespace trefoil::analysis
