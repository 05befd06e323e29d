#include "results/quark_series.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "config/input.h"
#include "measure/correlators.h"
#include "measure/low_modes.h"
#include "measure/mesons.h"
#include "measure/reweighting.h"
#include "results/run_file.h"

namespace trefoil {
namespace {

std::optional<SeriesSettings> settings_of(const Monitor& monitor) {
  const std::string name = monitor.kind().key + (monitor.label().empty() ? "" : "/" + monitor.label());
  if (const auto* correlators = dynamic_cast<const CorrelatorMonitor*>(&monitor))
    return SeriesSettings{SeriesKind::correlators, name, {correlators->quark}};
  if (const auto* modes = dynamic_cast<const LowModesMonitor*>(&monitor))
    return SeriesSettings{SeriesKind::low_modes, name, {modes->quark}};
  if (const auto* mesons = dynamic_cast<const MesonMonitor*>(&monitor)) {
    SeriesSettings settings{mesons->is_unitary() ? SeriesKind::meson_matrix : SeriesKind::meson,
                            name,
                            {mesons->quarks[0], mesons->quarks[1]}};
    if (const auto& s = mesons->smearing) {
      settings.smearing = fmt::format("{} Gaussian steps of {} on {} APE steps of {}", s->gaussian_steps,
                                      s->g, s->ape_steps, s->alpha);
    }
    return settings;
  }
  if (const auto* reweighting = dynamic_cast<const ReweightingMonitor*>(&monitor)) {
    SeriesSettings settings{SeriesKind::reweighting, name};
    for (const QuarkShift& shift : reweighting->shifts) {
      settings.quarks.push_back(shift.to);
      settings.simulated.push_back(shift.from);
    }
    return settings;
  }
  return std::nullopt;
}

// `row` has `block` numbers for each distance from 0 to T - 1. `parity` is their sign under d -> T - d.
std::vector<double> folded(std::span<const double> row, double parity, std::size_t block = 1) {
  const std::size_t extent = row.size() / block;
  std::vector<double> half;
  for (std::size_t d = 0; extent > 0 && d <= extent / 2; ++d) {
    for (std::size_t k = 0; k < block; ++k) {
      half.push_back((row[block * d + k] + parity * row[block * ((extent - d) % extent) + k]) / 2);
    }
  }
  return half;
}

std::vector<double> folded_matrices(std::span<const double> row) {
  const std::vector<double> half = folded(row, 1, 16);
  std::vector<double> symmetric(half.size());
  for (std::size_t i = 0; i < half.size(); ++i) {
    symmetric[i] = (half[i] + half[i - i % 16 + 4 * (i % 4) + i % 16 / 4]) / 2;
  }
  return symmetric;
}

// The row of one trajectory; empty if the file lacks a part of it.
std::vector<double> row_of(const RunFile& file, const SeriesSettings& settings, std::int64_t trajectory) {
  const auto part = [&](const char* leaf) {
    const auto series = file.series.find(settings.name + leaf);
    if (series == file.series.end()) return std::span<const double>();
    const std::vector<std::int64_t>& numbers = series->second.trajectories;
    const auto found = std::ranges::lower_bound(numbers, trajectory);
    if (found == numbers.end() || *found != trajectory) return std::span<const double>();
    return series->second.row(found - numbers.begin());
  };
  const auto joined = [](std::vector<double> first, std::span<const double> second) {
    if (first.size() != second.size()) return std::vector<double>();
    first.insert(first.end(), second.begin(), second.end());
    return first;
  };
  switch (settings.kind) {
    case SeriesKind::correlators:
      return joined(folded(part("/pp"), 1), folded(part("/pa"), -1));
    case SeriesKind::meson:
      if (settings.smearing.empty()) return folded(part("/pp"), 1);
      return joined(folded(part("/pp"), 1), folded(part("/pp_local_sink"), 1));
    case SeriesKind::meson_matrix:
      return folded_matrices(part("/matrix"));
    case SeriesKind::low_modes:
      return part("").empty() ? std::vector<double>() : std::vector{part("").front()};
    case SeriesKind::reweighting:
      return joined({part("/log_weight").begin(), part("/log_weight").end()}, part("/error"));
  }
  return {};
}

// The settings of one monitor, job after job.
using Eras = std::vector<std::pair<std::int64_t, SeriesSettings>>;

// A job that went back to an earlier checkpoint overrules those before it.
const SeriesSettings& settings_at(const Eras& eras, std::int64_t trajectory) {
  const auto found =
      std::find_if(eras.rbegin(), eras.rend(), [&](const auto& era) { return era.first <= trajectory; });
  return (found == eras.rend() ? eras.front() : *found).second;
}

Samples stored_rows(const RunFile& file, const std::string& name, const Eras& eras) {
  Samples rows;
  for (const char* leaf : {"", "/pp", "/matrix", "/log_weight"}) {
    const auto series = file.series.find(name + leaf);
    if (series == file.series.end()) continue;
    Samples more;
    for (const std::int64_t trajectory : series->second.trajectories) {
      std::vector<double> row = row_of(file, settings_at(eras, trajectory), trajectory);
      if (!row.empty()) more.add(trajectory, std::move(row));
    }
    fill_from(rows, more);
  }
  return rows;
}

std::vector<QuarkSeries> split_by_settings(const Samples& rows, const Eras& eras) {
  std::vector<QuarkSeries> parts;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const SeriesSettings& settings = settings_at(eras, rows.trajectories[i]);
    auto part = std::ranges::find(parts, settings, &QuarkSeries::settings);
    if (part == parts.end()) part = parts.insert(part, {settings, {}});
    part->samples.add(rows.trajectories[i], rows.values[i]);
  }
  std::ranges::sort(parts, std::greater(),
                    [](const QuarkSeries& part) { return part.samples.trajectories.back(); });
  return parts;
}

}  // namespace

bool same_operator(const Quark& a, const Quark& b) {
  // An imported mass is a quotient of two rounded numbers.
  const auto close = [](double x, double y, double tolerance) {
    return std::abs(x - y) <= tolerance * std::abs(x) || (std::isnan(x) && std::isnan(y));
  };
  return a.is_doublet == b.is_doublet && close(a.kappa, b.kappa, 1e-10) && close(a.csw, b.csw, 1e-10) &&
         close(a.mu, b.mu, 1e-6) && close(a.mu_sigma, b.mu_sigma, 1e-6) &&
         close(a.mu_delta, b.mu_delta, 1e-6);
}

std::string describe_quark(const Quark& quark) {
  const std::string mass =
      quark.is_doublet ? fmt::format("mu_sigma {:.9g}, mu_delta {:.9g}", quark.mu_sigma, quark.mu_delta)
                       : fmt::format("mu {:.9g}", quark.mu);
  return fmt::format("kappa {}, csw {}, {}", quark.kappa, quark.csw, mass);
}

bool SeriesSettings::operator==(const SeriesSettings& other) const {
  return kind == other.kind && name == other.name && smearing == other.smearing &&
         std::ranges::equal(quarks, other.quarks, same_operator) &&
         std::ranges::equal(simulated, other.simulated, same_operator);
}

std::string SeriesSettings::description() const {
  std::string text;
  for (const Quark& quark : quarks) text += (text.empty() ? "" : " with ") + describe_quark(quark);
  return smearing.empty() ? text : text + ", " + smearing;
}

std::vector<QuarkSeries> read_quark_series(const RunFile& file, const std::vector<Input>& inputs,
                                           const Samples& correlators) {
  std::map<std::string, Eras> monitors;
  for (std::size_t job = 0; job < inputs.size(); ++job) {
    for (const auto& monitor : inputs[job].monitors) {
      if (const auto settings = settings_of(*monitor)) {
        monitors[settings->name].emplace_back(file.jobs[job].first_trajectory, *settings);
      }
    }
  }
  const SeriesSettings unnamed;
  monitors.try_emplace(unnamed.name, Eras{{0, unnamed}});

  std::vector<QuarkSeries> all;
  for (const auto& [name, eras] : monitors) {
    const bool is_in_text = name == unnamed.name && !correlators.empty();
    for (QuarkSeries& part :
         split_by_settings(is_in_text ? correlators : stored_rows(file, name, eras), eras)) {
      all.push_back(std::move(part));
    }
  }
  return all;
}

}  // namespace trefoil
