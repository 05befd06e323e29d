#include "analysis/ensemble/averages.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/observables/heavy_light.h"
#include "base/errors.h"

namespace trefoil::analysis {
namespace {

void require_within(const char* option, Plateau plateau, int last) {
  if (plateau.first < 1 || plateau.first > plateau.last || plateau.last > last) {
    throw InputError(fmt::format("{} {},{} must be in order and lie within 1,{}", option, plateau.first,
                                 plateau.last, last));
  }
}

std::string label_of(const CommonSeries& series, const std::string& observable) {
  const std::string& name = series.settings.name;
  const std::size_t slash = name.find('/');
  return (slash == std::string::npos ? "" : name.substr(slash + 1) + ": ") + observable +
         (series.suffix.empty() ? "" : " " + series.suffix);
}

}  // namespace

Averages::Averages(const Ensemble& ensemble, const ReportOptions& options, Summary& summary, Weights weights)
    : ensemble_(ensemble), options_(options), summary_(summary), weights_(std::move(weights)) {}

Result* Averages::add(const std::string& key, const std::string& label, Derived derived, bool is_slow) {
  if (std::isnan(derived.value) || derived.samples() == 0) return nullptr;
  const Estimate result = estimate(derived);
  if (!is_reweighted())
    return &summary_.results.emplace_back(Result{key, label, std::move(derived), result, is_slow});
  return &summary_.results.emplace_back(Result{
      weights_.name + "/" + key, fmt::format("{} ({})", label, weights_.name), std::move(derived), result});
}

void Averages::add_mean(const std::string& key, const std::string& label, std::vector<History> replicas,
                        bool is_slow) {
  add(key, label, average(ensemble_.after_cuts(std::move(replicas)), weights_.replicas), is_slow);
}

std::vector<Derived> Averages::means(std::vector<Samples> replicas) const {
  std::vector<Derived> all = average_columns(ensemble_.after_cuts(std::move(replicas)), weights_.replicas);
  if (!all.empty() && all.front().samples() == 0) all.clear();
  return all;
}

void Averages::add_plaquette() {
  std::vector<History> plaquettes;
  plaquettes.reserve(ensemble_.replicas.size());
  for (const Replica& replica : ensemble_.replicas) plaquettes.push_back(replica.plaquette());
  add_mean("plaquette", "Plaquette", std::move(plaquettes), true);
}

void Averages::add_flow() {
  const CommonFlow& flow = summary_.flow;
  const std::vector<Derived> energy = means(flow.energy);
  if (energy.empty()) return;
  const bool has_t0 = add("t0", "t₀/a²", flow_time_at_reference(flow.times, energy), true) != nullptr;
  const std::array w0_squared{flow_time_at_reference(flow.times, means(flow.slope))};
  const bool has_w0 =
      add("w0", "w₀/a", derive(w0_squared, [](auto m) { return std::sqrt(m[0]); }), true) != nullptr;
  if (!has_t0)
    add("flowed_energy", fmt::format("t²E at t/a² = {:g}", flow.times.back()), energy.back(), true);
  if (!(has_t0 && has_w0) && !is_reweighted()) {
    summary_.findings.add(Status::note, "Flow", "No {}: the curve does not rise through {} by t = {:g}.",
                          has_t0   ? "w0"
                          : has_w0 ? "t0"
                                   : "t0 or w0",
                          flow_reference, flow.times.back());
  }
  std::vector<History> charges = flow.charge;
  if (!is_reweighted()) add_mean("Q", "Topological charge ⟨Q⟩", charges);
  for (History& charge : charges) {
    for (double& value : charge.values) value *= value;
  }
  add_mean("Q^2", "⟨Q²⟩", std::move(charges), true);
}

// At a target there is only one set of the pion's correlators, whatever its monitor is called.
std::string Averages::key_of(const CommonSeries& series, const std::string& observable) const {
  return is_reweighted() && series.settings.kind == SeriesKind::correlators ? observable
                                                                            : series.key(observable);
}

std::optional<Plateau> Averages::plateau(int half) {
  if (options_.plateau) require_within("--plateau", *options_.plateau, half - 1);
  if (half < 2) return std::nullopt;
  return summary_.plateau = options_.plateau.value_or(Plateau{half / 2, half - 1});
}

void Averages::add_series(const CommonSeries& series) {
  const std::vector<Derived> columns = means(series.replicas);
  if (columns.empty()) return;
  switch (series.settings.kind) {
    case SeriesKind::correlators:
      return add_pion(series, columns);
    case SeriesKind::meson:
      return add_meson(series, columns);
    case SeriesKind::meson_matrix:
      return add_heavy_light(series, columns);
    case SeriesKind::low_modes:
      add(series.key("lowest"), label_of(series, "Lowest eigenvalue"), columns.front(), true);
      return;
    case SeriesKind::reweighting:
      return;
  }
}

// Of the result that was added last. The shortest distances would set the scale of the plot.
void Averages::add_curve(const std::string& title, Plateau range, int end,
                         const std::function<Derived(int)>& at) {
  if (is_reweighted()) return;
  PlateauCurve curve{summary_.results.back().key, title, range, {}};
  for (int d = std::max(1, std::min(end / 4, range.first)); d < end; ++d) {
    if (const Derived point = at(d); std::isfinite(point.value))
      curve.points.emplace_back(d, estimate(point));
  }
  summary_.curves.push_back(std::move(curve));
}

std::optional<MassFit> Averages::add_mass(const std::string& key, const std::string& label,
                                          std::span<const Derived> correlator, Plateau range) {
  const int half = static_cast<int>(correlator.size()) - 1;
  range.first = std::min(range.first, half - 1);
  range.last = std::max(range.last, range.first + 1);
  std::optional<MassFit> fit = fit_mass(correlator, range);
  if (!fit) {
    summary_.findings.add(Status::note, "Fit",
                          "No {}{}: from d = {} to {} the correlator is not positive and falling.",
                          is_reweighted() ? weights_.name + "/" : "", key, range.first, range.last);
    return fit;
  }
  add(key, label, fit->mass, true)->fit = fit->quality;
  // What is lost in the noise long after the plateau would set the scale too.
  add_curve(label, range, std::min(half, 2 * range.last),
            [&](int d) { return effective_mass(correlator, d); });
  return fit;
}

void Averages::add_pion(const CommonSeries& series, std::span<const Derived> correlators) {
  const auto pp = correlators.first(correlators.size() / 2);
  const auto pa = correlators.last(pp.size());
  const int half = static_cast<int>(pp.size()) - 1;
  const std::optional<Plateau> range = plateau(half);
  if (!range) return;
  const auto label = [&](const char* observable) {
    return is_reweighted() ? observable : label_of(series, observable);
  };
  const Quark& quark = series.settings.quarks.front();
  if (const Result* result =
          add(key_of(series, "pcac_mass"), label("PCAC mass, am"), pcac_mass(pp, pa, *range), true)) {
    summary_.pcac_masses.push_back(
        {result->key, quark, is_reweighted() ? weights_.kappa : ensemble_.light.kappa, is_reweighted()});
    add_curve(label("PCAC mass, am"), *range, half, [&](int d) { return pcac_mass(pp, pa, {d, d}); });
  }

  const auto fit = add_mass(key_of(series, "pion_mass"), label("Pion mass, aM"), pp, *range);
  if (!fit) return;
  const Derived decay = decay_constant(fit->mass, fit->amplitude, quark, quark);
  if (decay.value > 0) {
    add(key_of(series, "pion_decay_constant"), label("Pion decay constant, af"), decay, true);
    add(key_of(series, "pion_mass_over_decay_constant"), label("Mπ/fπ"), ratio(fit->mass, decay));
  }
  const std::optional<int> extent =
      ensemble_.physics ? std::ranges::min(std::span(ensemble_.physics->size).first(3)) : options_.extent;
  if (extent) {
    add(key_of(series, "pion_mass_L"), label("Mπ L"),
        linear_combination({&fit->mass, 1}, std::array{static_cast<double>(*extent)}));
  }
  if (is_reweighted()) return;
  if (std::isnan(decay.value)) {
    summary_.findings.add(Status::note, "Folders", "The decay constant needs --kappa and --mu.");
  }
  if (!extent) summary_.findings.add(Status::note, "Folders", "pion_mass_L needs --extent, the lattice's L.");
}

// With smearing, the amplitudes of the two correlators are Z_s^2 and Z_s Z, and that of local operators is
// Z^2.
void Averages::add_meson(const CommonSeries& series, std::span<const Derived> correlators) {
  const bool is_smeared = !series.settings.smearing.empty();
  const auto pp = correlators.first(correlators.size() / (is_smeared ? 2 : 1));
  const std::optional<Plateau> range = plateau(static_cast<int>(pp.size()) - 1);
  const auto fit =
      range ? add_mass(series.key("mass"), label_of(series, "Mass, aM"), pp, *range) : std::nullopt;
  if (!fit) return;
  const Derived amplitude =
      !is_smeared ? fit->amplitude
                  : derive(std::array{fit_amplitude(correlators.last(pp.size()), *fit), fit->amplitude},
                           [](auto m) { return m[0] * m[0] / m[1]; });
  const Derived decay =
      decay_constant(fit->mass, amplitude, series.settings.quarks.front(), series.settings.quarks.back());
  if (!(decay.value > 0)) return;
  add(series.key("decay_constant"), label_of(series, "Decay constant, af"), decay);
  add(series.key("mass_over_decay_constant"), label_of(series, "M/f"), ratio(fit->mass, decay));
}

void Averages::add_heavy_light(const CommonSeries& series, std::span<const Derived> matrices) {
  const std::string name = series.settings.name + series.suffix;
  const std::optional<HeavyLightLevels> levels = separate_levels(matrices);
  const int half = static_cast<int>(matrices.size()) / 16 - 1;
  std::optional<Plateau> range = plateau(half);
  if (!levels || !range) {
    summary_.findings.add(Status::note, "Fit",
                          "No K or D from {}: the matrix is not positive at any short distance.", name);
    return;
  }
  if (options_.d_plateau) require_within("--d-plateau", *options_.d_plateau, half);
  range->first = std::max(range->first, levels->reference + 1);
  add_mass(series.key("K_mass"), label_of(series, "K mass, aM"), levels->kaon, *range);
  add_mass(series.key("D_mass"), label_of(series, "D mass, aM"), levels->d_meson,
           options_.d_plateau.value_or(d_meson_plateau(*levels)));
  if (is_reweighted()) return;
  summary_.findings.add(
      levels->are_identified ? Status::note : Status::unclear, "K and D",
      "In {}, with d0 = {}, K is level 1 of 4 and D level {}{}", name, levels->reference,
      levels->d_meson_level + 1,
      levels->are_identified
          ? ", by their operators P0 + S1 and P0 - S1."
          : ", by the usual order alone: they are not near P0 + S1 and P0 - S1, as at maximal twist.");
}

}  // namespace trefoil::analysis
