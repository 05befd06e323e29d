#include "analysis/ensemble/ensemble.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/gamma_method.h"
#include "base/errors.h"

namespace trefoil::analysis {
namespace {

// In a shorter history, drift cannot be told from noise.
constexpr std::size_t fewest_rows_to_suggest_a_cut = 10;

[[noreturn]] void refuse_pair(const ChainData& a, const ChainData& b, std::string_view difference) {
  throw InputError(fmt::format(
      "{} and {} have different physics: they differ in {}. Replicas must be alike, and the points "
      "of a scan may differ only in kappa. Report on each by itself",
      a.name, b.name, difference));
}

// T, as far as the folder shows it.
std::optional<std::size_t> correlator_extent(const ChainData& folder) {
  for (const QuarkSeries& series : folder.details.series) {
    if (series.settings.kind == SeriesKind::correlators) return series.samples.values.front().size() - 2;
  }
  return std::nullopt;
}

void require_equal_lattices(const ChainData& a, const ChainData& b) {
  if (a.details.physics && b.details.physics && a.details.physics->size != b.details.physics->size) {
    refuse_pair(a, b, first_difference(*a.details.physics, *b.details.physics, true).value_or(""));
  }
  const auto first = correlator_extent(a);
  const auto second = correlator_extent(b);
  if (first && second && first != second) {
    refuse_pair(a, b, fmt::format("the time extent of their correlators ({} and {})", *first, *second));
  }
}

Quark light_quark(const ChainData& chain) {
  Quark stated;
  stated.kappa = chain.given.kappa.value_or(NAN);
  stated.csw = NAN;
  stated.mu = chain.given.mu.value_or(NAN);
  return chain.sea_quark().value_or(stated);
}

void require_equal_but_for_kappa(const ChainData& a, const ChainData& b) {
  const Quark first = light_quark(a);
  const Quark second = light_quark(b);
  const bool is_scan = first.kappa != second.kappa;
  if (a.details.physics && b.details.physics) {
    if (const auto difference =
            first_difference(*a.details.physics, *b.details.physics, is_scan && a.sea_quark())) {
      refuse_pair(a, b, *difference);
    }
  }
  const auto differs = [&](double scale) {
    return std::abs(first.mu - scale * second.mu) > 1e-4 * std::abs(first.mu);
  };
  if (differs(1) && (std::isnan(first.kappa + second.kappa) || differs(second.kappa / first.kappa))) {
    refuse_pair(a, b, fmt::format("mu ({} and {})", first.mu, second.mu));
  }
}

Replica with_cut(ChainData chain) {
  const History plaquette = chain.plaquette();
  const std::vector<std::int64_t> trajectories = chain.trajectories();
  std::int64_t suggested =
      plaquette.size() < fewest_rows_to_suggest_a_cut ? trajectories.front() : suggest_cut(plaquette);
  if (const auto last = chain.details.last_without_accept_step; last && *last < trajectories.back()) {
    suggested = std::max(suggested, *last + 1);
  }
  const std::int64_t cut = chain.given.cut.value_or(suggested);
  if (cut > trajectories.back()) {
    throw InputError(fmt::format("--cut {} leaves nothing of {}: its last trajectory is number {}", cut,
                                 chain.name, trajectories.back()));
  }
  if (const auto sea = chain.sea_quark()) {
    if (chain.given.kappa.value_or(sea->kappa) != sea->kappa ||
        std::abs(chain.given.mu.value_or(sea->mu) - sea->mu) > 1e-6 * std::abs(sea->mu)) {
      chain.findings.add(Status::note, "Folders", "run.h5 says {}, and overrules --kappa and --mu.",
                         describe_quark(*sea));
    }
  }
  return {std::move(chain), cut, suggested};
}

void settle_physics(Ensemble& ensemble) {
  ensemble.light = light_quark(ensemble.replicas.front());
  for (const Replica& replica : ensemble.replicas) {
    const std::optional<Physics>& stated = replica.details.physics;
    if (stated && !(ensemble.physics && ensemble.physics->gauge)) ensemble.physics = stated;
    const Quark light = light_quark(replica);
    if (replica.sea_quark()) ensemble.light = light;
    if (std::isnan(ensemble.light.kappa)) ensemble.light.kappa = light.kappa;
    if (std::isnan(ensemble.light.mu)) ensemble.light.mu = light.mu;
    if (ensemble.replicas.size() > 1 && !(stated && stated->gauge) && !replica.given.kappa) {
      ensemble.findings.add(
          Status::note, "Replicas",
          "{} does not say what its physics is, and is taken for a replica. For a scan, give "
          "--kappa for each folder.",
          replica.name);
    }
  }
}

// Correlators that do not say whose they are, are the light quark's.
void gather_series(Ensemble& ensemble) {
  for (std::size_t r = 0; r < ensemble.replicas.size(); ++r) {
    for (QuarkSeries& series : ensemble.replicas[r].details.series) {
      if (series.settings.quarks.empty()) series.settings.quarks = {ensemble.light};
      auto common = std::ranges::find(ensemble.series, series.settings, &CommonSeries::settings);
      if (common == ensemble.series.end()) {
        const auto earlier = std::ranges::count(ensemble.series, series.settings.name,
                                                [](const CommonSeries& each) { return each.settings.name; });
        common =
            ensemble.series.insert(common, {series.settings, std::vector<Samples>(ensemble.replicas.size()),
                                            earlier == 0 ? "" : fmt::format("@{}", earlier + 1)});
      }
      fill_from(common->replicas[r], series.samples);
    }
  }
}

void explain_suffixes(Ensemble& ensemble) {
  std::map<std::string, std::vector<std::string>> settings_by_name;
  for (const CommonSeries& series : ensemble.series) {
    const Samples& samples = *std::ranges::max_element(series.replicas, {}, &Samples::size);
    settings_by_name[series.settings.name].push_back(fmt::format(
        "{} for {}, on trajectories {} to {}",
        series.suffix.empty() ? "The plain names are" : "Those that end in " + series.suffix + " are",
        series.settings.description(), samples.trajectories.front(), samples.trajectories.back()));
  }
  for (const auto& [name, settings] : settings_by_name) {
    if (settings.size() < 2) continue;
    std::string text;
    for (const std::string& each : settings) text += " " + each + ".";
    ensemble.findings.add(Status::note, "Valence quarks",
                          "The quarks or settings of {} changed, and each choice is averaged by itself.{}",
                          name, text);
  }
}

// A copy of a chain, continued with the same seed, is no replica.
void check_independence(Ensemble& ensemble) {
  for (auto a = ensemble.replicas.begin(); a != ensemble.replicas.end(); ++a) {
    for (auto b = a + 1; b != ensemble.replicas.end(); ++b) {
      if (const auto same = compare_plaquettes(*a, *b, std::max(a->cut, b->cut), 2e-12).equal; same > 1) {
        ensemble.findings.add(
            Status::warning, "Replicas",
            "{} and {} have {} trajectories in common, which count twice and shrink the errors. "
            "Cut them, and give each replica its own seed.",
            a->name, b->name, same);
      }
    }
  }
}

template <class Rows>
std::vector<Rows> cut_each(std::vector<Rows> rows, const std::vector<Replica>& replicas) {
  for (std::size_t r = 0; r < rows.size(); ++r) rows[r] = rows[r].from(replicas[r].cut);
  return rows;
}

template <class Check>
void for_each_pair(const std::vector<ChainData>& chains, Check check) {
  for (auto a = chains.begin(); a != chains.end(); ++a) {
    for (auto b = a + 1; b != chains.end(); ++b) check(*a, *b);
  }
}

}  // namespace

std::string CommonSeries::key(const std::string& observable) const {
  return (settings.name == SeriesSettings().name ? "" : settings.name + "/") + observable + suffix;
}

std::string Ensemble::name() const { return fmt::format("kappa={}", light.kappa); }

std::vector<History> Ensemble::after_cuts(std::vector<History> histories) const {
  return cut_each(std::move(histories), replicas);
}

std::vector<Samples> Ensemble::after_cuts(std::vector<Samples> samples) const {
  return cut_each(std::move(samples), replicas);
}

std::vector<Ensemble> sort_into_ensembles(std::vector<ChainData> folders) {
  for_each_pair(folders, require_equal_lattices);
  std::vector<ChainData> chains = join_measurements(std::move(folders));
  for_each_pair(chains, require_equal_but_for_kappa);

  std::map<double, Ensemble> by_kappa;
  for (const ChainData& chain : chains) {
    if (const double kappa = light_quark(chain).kappa; !std::isnan(kappa)) by_kappa[kappa];
  }
  if (by_kappa.empty()) by_kappa[0];
  for (ChainData& chain : chains) {
    const double kappa = light_quark(chain).kappa;
    if (std::isnan(kappa) && by_kappa.size() > 1) {
      throw InputError(
          fmt::format("{} does not say its kappa, so it has no place in the scan: give --kappa", chain.name));
    }
    Ensemble& ensemble = std::isnan(kappa) ? by_kappa.begin()->second : by_kappa[kappa];
    ensemble.replicas.push_back(with_cut(std::move(chain)));
  }

  std::vector<Ensemble> ensembles;
  for (auto& [kappa, ensemble] : by_kappa) {
    settle_physics(ensemble);
    gather_series(ensemble);
    explain_suffixes(ensemble);
    check_independence(ensemble);
    ensembles.push_back(std::move(ensemble));
  }
  return ensembles;
}

}  // namespace trefoil::analysis
