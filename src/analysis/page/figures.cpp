#include "analysis/page/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace trefoil::analysis {
namespace {

constexpr std::size_t fewest_values_for_a_histogram = 20;
constexpr std::size_t latest_trajectories = 10;
constexpr int second_colour = 2;

Plot titled(std::string title, std::string caption) {
  Plot plot;
  plot.title = std::move(title);
  plot.caption = std::move(caption);
  return plot;
}

// The mean over the `width` values up to each one, at more places than a plot has pixels.
History running_mean(const History& history, std::size_t width) {
  History means;
  for (std::size_t end = width; end <= history.size(); end += 1 + history.size() / 1000) {
    means.add(history.trajectories[end - 1], mean_of(std::span(history.values).subspan(end - width, width)));
  }
  return means;
}

// A scale that shows the bulk of the values, whatever the spikes.
double bulk_limit(const History& history) {
  std::vector<double> sizes;
  for (const double value : history.values) sizes.push_back(std::isnan(value) ? INFINITY : std::abs(value));
  return std::min(10 * median_of(sizes), 1e100);
}

Plot scan_plot(const Scan& scan) {
  Plot plot = titled("PCAC mass against 1/(2κ)", "maximal twist is where the line meets 0");
  plot.x_label = "1/(2κ)";
  plot.whole_x = false;
  plot.reference = 0;
  Curve simulated("", Stroke::dots, 0);
  Curve reweighted("", Stroke::dots, second_colour);
  for (const ScanPoint& point : scan.points) {
    Curve& curve = point.is_reweighted ? reweighted : simulated;
    if (point.is_reweighted) curve.name = "reweighted";
    curve.add(1 / (2 * point.kappa), point.mass.estimate.value);
    curve.errors.push_back(point.mass.estimate.error);
  }
  std::vector kappas{scan.points.front().kappa, scan.points.back().kappa};
  Curve critical("", Stroke::dots, alarm_colour);
  if (const auto& kappa = scan.critical_kappa) {
    critical.name = "critical κ = " + with_error(kappa->value, kappa->error);
    critical.add(1 / (2 * kappa->value), 0);
    kappas.push_back(kappa->value);
  }
  Curve line("", Stroke::dashed, plot_colours - 1);
  for (const double kappa : {std::ranges::max(kappas), std::ranges::min(kappas)}) {
    line.add(1 / (2 * kappa), scan.intercept + scan.slope.value / (2 * kappa));
  }
  plot.curves = {line, simulated, reweighted, critical};
  return plot;
}

Plot plateau_plot(const PlateauCurve& curve, const Estimate& result) {
  Plot plot = titled(curve.title, "at each distance; the band is the quoted value");
  plot.x_label = "t/a";
  Curve& dots = plot.curves.emplace_back("", Stroke::dots, 0);
  for (const auto& [distance, local] : curve.points) {
    dots.add(distance, local.value);
    dots.errors.push_back(local.error);
  }
  plot.band = {result.value, result.error, curve.plateau.first - 0.4, curve.plateau.last + 0.4};
  return plot;
}

// Those of means over all replicas.
std::vector<Plot> ensemble_plots(const Ensemble& ensemble, const Summary& summary) {
  std::vector<Plot> plots;
  for (const PlateauCurve& curve : summary.curves) {
    if (!curve.points.empty()) plots.push_back(plateau_plot(curve, summary.find(curve.key)->estimate));
  }
  Plot flow =
      titled("Gradient flow", fmt::format("t₀ and w₀² lie where the curves reach {}", flow_reference));
  flow.x_label = "t/a²";
  flow.whole_x = false;
  flow.reference = flow_reference;
  flow.curves = {{"t²E", Stroke::line, 0}, {"W = t d(t²E)/dt", Stroke::line, second_colour}};
  flow.curves[0].y = values_of(average_columns(ensemble.after_cuts(summary.flow.energy)));
  flow.curves[1].y = values_of(average_columns(ensemble.after_cuts(summary.flow.slope)));
  for (Curve& curve : flow.curves) curve.x = summary.flow.times;
  if (!flow.curves[0].y.empty()) plots.push_back(flow);
  return plots;
}

// The histories of one chain.
class Figures {
 public:
  Figures(const Ensemble& ensemble, const Summary& summary, std::size_t replica)
      : ensemble_(ensemble), summary_(summary), replica_(replica), run_(ensemble.replicas[replica]) {}

  std::vector<Section> sections() && {
    sections_.push_back({"The chain", {}});
    add(history_plot("Plaquette", "with its mean; the cut is shaded", run_.plaquette(), mean("plaquette")));
    if (!run_.dh().from(run_.cut).empty()) {
      dh_history();
      dh_histogram();
    }
    for (const CommonSeries& series : ensemble_.series) series_history(series);
    flow();
    sections_.push_back({"The integrator", {}});
    acceptance();
    for (const SpectrumHistory& history : run_.monitors.spectra) spectrum(history);
    forces("Mean force", "squared, per link", &MonomialHistory::mean_force);
    forces("Largest force", "squared, per link", &MonomialHistory::max_force);
    reversibility();
    sections_.push_back({"Where the time goes", {}});
    if (!run_.table.rows.empty()) costs();
    return std::move(sections_);
  }

 private:
  void add(Plot plot) {
    const bool has_data =
        std::ranges::any_of(plot.curves, [](const Curve& curve) { return !curve.x.empty(); });
    if (has_data || !plot.bars.empty()) sections_.back().plots.push_back(std::move(plot));
  }

  std::optional<Estimate> mean(const std::string& key) const {
    const Result* result = summary_.find(key);
    return result != nullptr ? std::optional(result->estimate) : std::nullopt;
  }

  Plot chain_plot(std::string title, std::string caption) const {
    Plot plot = titled(std::move(title), std::move(caption));
    plot.cut = static_cast<double>(run_.cut);
    for (const auto& [trajectory, lines] : run_.details.changes) {
      plot.marks.push_back(
          {static_cast<double>(trajectory) - 0.5, fmt::format("From trajectory {}:\n{}", trajectory, lines)});
    }
    return plot;
  }

  // A long history is drawn faintly, under its running mean.
  Plot history_plot(std::string title, std::string caption, const History& history,
                    const std::optional<Estimate>& mean) const {
    constexpr std::size_t shortest_smoothed = 400;
    Plot plot = chain_plot(std::move(title), std::move(caption));
    if (history.size() >= shortest_smoothed) {
      const std::size_t width = history.size() / 50;
      plot.curves.emplace_back("", Stroke::faint_line, 0, history);
      plot.curves.emplace_back(fmt::format("mean of the last {}", width), Stroke::line, 0,
                               running_mean(history, width));
    } else {
      plot.curves.emplace_back("", Stroke::line, 0, history);
    }
    if (const History kept = history.from(run_.cut); mean && !kept.empty()) {
      plot.band = {mean->value, mean->error, static_cast<double>(kept.trajectories.front()),
                   static_cast<double>(kept.trajectories.back())};
    }
    return plot;
  }

  void dh_history() {
    Plot plot = chain_plot("dH", "triangles mark values off the scale");
    plot.curves = {{"accepted", Stroke::dots, 0}, {"rejected", Stroke::dots, alarm_colour}};
    for (const TrajectoryRow& row : run_.table.rows) {
      plot.curves[row.accepted ? 0 : 1].add(static_cast<double>(row.number), row.dh);
    }
    plot.reference = 0;
    plot.y_limit = bulk_limit(run_.dh().from(run_.cut));
    add(plot);
  }

  // In equilibrium and in a large volume, dH is Gaussian with a variance of twice its mean.
  void dh_histogram() {
    const History kept = run_.dh().from(run_.cut);
    std::vector<double> values = kept.values;
    std::erase_if(values, [limit = bulk_limit(kept)](double dh) { return !(std::abs(dh) <= limit); });
    if (values.size() < fewest_values_for_a_histogram) return;
    const auto [low, high] = std::ranges::minmax(values);
    if (low == high) return;
    const auto count = static_cast<double>(values.size());
    const int bins = std::min(static_cast<int>(std::sqrt(count)) + 2, 36);
    const double width = (high - low) / (bins - 1);
    Curve counts("", Stroke::columns, 0);
    for (int bin = -1; bin <= bins; ++bin) counts.add(low + bin * width, 0);
    const double mean = mean_of(values);
    double variance = 0;
    for (const double dh : values) {
      counts.y[std::lround((dh - low) / width) + 1] += 1;
      variance += (dh - mean) * (dh - mean) / count;
    }
    Curve expected("Gaussian with mean = variance / 2", Stroke::line, second_colour);
    constexpr int points = 100;
    for (int i = 0; i <= points; ++i) {
      const double dh = std::lerp(counts.x.front(), counts.x.back(), static_cast<double>(i) / points);
      expected.add(dh, count * width * std::exp(-std::pow(dh - variance / 2, 2) / (2 * variance)) /
                           std::sqrt(2 * std::numbers::pi * variance));
    }
    Plot plot = titled("Distribution of dH", "after the cut");
    plot.x_label = "dH";
    plot.whole_x = false;
    plot.curves = {counts, expected};
    add(plot);
  }

  void acceptance() {
    const History accepted = run_.accepted();
    if (accepted.size() < fewest_values_for_a_histogram) return;
    const std::size_t width = std::clamp<std::size_t>(accepted.size() / 20, 10, 100);
    Plot plot = chain_plot("Acceptance", fmt::format("over the last {} trajectories", width));
    const History chance =
        run_.table.history([](const TrajectoryRow& row) { return acceptance_probability(row.dh); });
    plot.curves = {{"counted", Stroke::line, 0, running_mean(accepted, width)},
                   {"expected from dH", Stroke::line, second_colour, running_mean(chance, width)}};
    plot.reference = 1;
    add(plot);
  }

  void series_history(const CommonSeries& series) {
    const Samples& samples = series.replicas[replica_];
    const std::string name = series.settings.name + series.suffix;
    if (series.settings.kind == SeriesKind::low_modes) {
      add(history_plot("Lowest eigenvalue", name, samples.column(0), mean(series.key("lowest"))));
    } else if (series.settings.kind == SeriesKind::reweighting) {
      add(history_plot("ln w", name, samples.column(0), {}));
    } else if (const Result* result = summary_.find(series.key("pcac_mass")); result && summary_.plateau) {
      History history;
      for (std::size_t i = 0; i < samples.size(); ++i) {
        const std::span<const double> row = samples.values[i];
        history.add(samples.trajectories[i],
                    pcac_mass(row.first(row.size() / 2), row.last(row.size() / 2), *summary_.plateau));
      }
      Plot plot = history_plot(result->label, "on each configuration", history, result->estimate);
      plot.reference = 0;
      add(plot);
    }
  }

  void flow() {
    const CommonFlow& flow = summary_.flow;
    Plot charge = history_plot("Topological charge", fmt::format("at t/a² = {:g}", flow.charge_time),
                               flow.charge[replica_], {});
    charge.reference = 0;
    add(charge);
    if (flow.energy[replica_].empty()) return;

    // The energy at a fixed flow time is among the slowest modes of a chain.
    const double time = std::min(mean("t0").value_or(Estimate{INFINITY}).value, flow.times.back());
    const auto index =
        static_cast<std::size_t>(std::ranges::lower_bound(flow.times, time) - flow.times.begin());
    const History energy = flow.energy[replica_].column(index);
    add(history_plot("Flowed energy t²E", fmt::format("at t/a² = {:g}", flow.times[index]), energy,
                     estimate_mean(energy.from(run_.cut))));
  }

  void spectrum(const SpectrumHistory& history) {
    Plot plot = chain_plot("Spectrum of " + history.name, "within the rational range");
    plot.cut = static_cast<double>(run_.cut - 1);  // each is labelled by the trajectory before
    plot.logarithmic = true;
    plot.curves = {{"lowest", Stroke::line, 0, history.lowest},
                   {"highest", Stroke::line, second_colour, history.highest},
                   {"range", Stroke::dashed, alarm_colour, history.lower_bound},
                   {"", Stroke::dashed, alarm_colour, history.upper_bound}};
    add(plot);
  }

  void forces(std::string title, std::string caption, History MonomialHistory::*size) {
    Plot plot = chain_plot(std::move(title), std::move(caption));
    plot.logarithmic = true;
    int colour = 0;
    for (const MonomialHistory& monomial : run_.details.monomials) {
      if (!(monomial.*size).empty())
        plot.curves.emplace_back(monomial.name, Stroke::line, colour, monomial.*size);
      ++colour;
    }
    add(plot);
  }

  void reversibility() {
    Plot plot = chain_plot("Reversibility", "|ddH| after integrating back");
    plot.logarithmic = true;
    plot.curves.emplace_back("", Stroke::dots, 0, run_.monitors.reversibility);
    add(plot);
  }

  void costs() {
    Plot seconds = history_plot("Seconds", "per trajectory", run_.seconds(), mean("seconds"));
    seconds.reference = 0;
    add(seconds);
    if (!run_.table.rows.back().iterations.empty()) {
      add(history_plot("Solver iterations", "per trajectory, all monomials",
                       run_.table.history(&TrajectoryRow::total_iterations), {}));
    }
    if (run_.details.monomials.empty()) {
      iterations_by_monomial();
    } else {
      time_by_monomial();
    }
  }

  // Over the latest trajectories, since monomials may change from job to job.
  void time_by_monomial() {
    const auto latest_mean = [](const History& history) {
      return mean_of(std::span(history.values).last(std::min(history.size(), latest_trajectories)));
    };
    Plot plot = titled("Time by monomial", "seconds, in the latest trajectories");
    double rest = latest_mean(run_.seconds());
    int colour = 0;
    for (const MonomialHistory& monomial : run_.details.monomials) {
      const double seconds = monomial.seconds.empty() ? 0 : latest_mean(monomial.seconds);
      if (seconds > 0) plot.bars.push_back({monomial.name, seconds, colour});
      rest -= seconds;
      ++colour;
    }
    if (!plot.bars.empty() && rest > 0) plot.bars.push_back({"the rest", rest, plot_colours - 1});
    add(plot);
  }

  // output.data has only iterations, and tmLQCD's has no names.
  void iterations_by_monomial() {
    Plot plot = titled("Iterations by monomial", "in the last trajectory");
    const std::vector<std::int64_t>& iterations = run_.table.rows.back().iterations;
    for (std::size_t k = 0; k + 1 < iterations.size(); k += 2) {
      plot.bars.push_back({fmt::format("columns {} and {}", k + 5, k + 6),
                           static_cast<double>(iterations[k] + iterations[k + 1]), 0});
    }
    add(plot);
  }

  const Ensemble& ensemble_;
  const Summary& summary_;
  std::size_t replica_;
  const Replica& run_;
  std::vector<Section> sections_;
};

}  // namespace

std::vector<Section> plan_figures(const Report& report) {
  std::vector<Section> sections;
  if (report.scan) sections.push_back({"The scan", {scan_plot(*report.scan)}});
  for (std::size_t e = 0; e < report.ensembles.size(); ++e) {
    const Ensemble& ensemble = report.ensembles[e];
    const std::size_t first = sections.size();
    for (std::size_t r = 0; r < ensemble.replicas.size(); ++r) {
      for (Section& section : Figures(ensemble, report.summaries[e], r).sections()) {
        if (report.has_several_chains()) section.title += " · " + ensemble.replicas[r].name;
        sections.push_back(std::move(section));
      }
    }
    // After the one chain's histories, or before those of several.
    sections.insert(
        sections.begin() + static_cast<std::ptrdiff_t>(first) + (report.has_several_chains() ? 0 : 1),
        {report.ensembles.size() > 1 ? fmt::format("Masses and scales · κ = {}", ensemble.light.kappa)
                                     : "Masses and scales",
         ensemble_plots(ensemble, report.summaries[e])});
  }
  std::erase_if(sections, [](const Section& section) { return section.plots.empty(); });
  return sections;
}

}  // namespace trefoil::analysis
