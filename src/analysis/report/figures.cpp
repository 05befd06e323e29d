#include "analysis/report/figures.h"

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

// The mean over the `width` values up to each one.
History running_mean(const History& history, std::size_t width) {
  History means;
  for (std::size_t end = width; end <= history.size(); ++end) {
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

class Figures {
 public:
  Figures(const RunData& run, const Summary& summary) : run_(run), summary_(summary) {}

  std::vector<Section> sections() && {
    sections_.push_back({"The chain", {}});
    add(history_plot("Plaquette", "with its mean; the cut is shaded", run_.plaquette(), summary_.plaquette));
    dh_history();
    dh_histogram();
    sections_.push_back({"Masses and scales", {}});
    masses();
    flow();
    sections_.push_back({"The integrator", {}});
    acceptance();
    for (const SpectrumHistory& history : run_.monitors.spectra) spectrum(history);
    forces("Mean force", "squared, per link", &MonomialHistory::mean_force);
    forces("Largest force", "squared, per link", &MonomialHistory::max_force);
    reversibility();
    sections_.push_back({"Where the time goes", {}});
    cost_histories();
    if (run_.details.monomials.empty()) {
      iterations_by_monomial();
    } else {
      time_by_monomial();
    }
    std::erase_if(sections_, [](const Section& section) { return section.plots.empty(); });
    return std::move(sections_);
  }

 private:
  void add(Plot plot) {
    const bool has_data =
        std::ranges::any_of(plot.curves, [](const Curve& curve) { return !curve.x.empty(); });
    if (has_data || !plot.bars.empty()) sections_.back().plots.push_back(std::move(plot));
  }

  Plot chain_plot(std::string title, std::string caption) const {
    Plot plot = titled(std::move(title), std::move(caption));
    plot.cut = static_cast<double>(summary_.cut);
    return plot;
  }

  // A long history is drawn faintly, under its running mean.
  Plot history_plot(std::string title, std::string caption, const History& history,
                    const Observable& mean) const {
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
    if (mean) {
      const History kept = history.from(summary_.cut);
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
    plot.y_limit = bulk_limit(run_.dh().from(summary_.cut));
    add(plot);
  }

  // In equilibrium and in a large volume, dH is Gaussian with a variance of twice its mean.
  void dh_histogram() {
    const History kept = run_.dh().from(summary_.cut);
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

  void masses() {
    if (summary_.pion_mass) add(plateau_plot("Effective pion mass", pion_mass, summary_.pion_mass));
    if (!summary_.pcac_mass) return;
    const Samples& correlators = run_.monitors.correlators;
    History history;
    for (std::size_t i = 0; i < correlators.values.size(); ++i) {
      history.add(correlators.trajectories[i], pcac_mass(correlators.values[i], summary_.plateau));
    }
    Plot plot = history_plot("PCAC mass", "on each configuration", history, summary_.pcac_mass);
    plot.reference = 0;
    add(plot);
    add(plateau_plot("PCAC plateau", pcac_mass, summary_.pcac_mass));
  }

  Plot plateau_plot(std::string title, MassFunction mass, const Observable& result) const {
    const Samples kept = run_.monitors.correlators.from(summary_.cut);
    const int half = half_time_extent(kept.values.front());
    Curve curve("", Stroke::dots, 0);
    // The shortest distances would set the scale.
    for (int t = std::max(1, std::min(half / 4, summary_.plateau.first)); t < half; ++t) {
      if (const Observable local = estimate_mass(kept, mass, {t, t})) {
        curve.add(t, local->value);
        curve.errors.push_back(local->error);
      }
    }
    Plot plot = titled(std::move(title), "the band is the quoted value");
    plot.x_label = "t/a";
    plot.curves = {curve};
    if (result)
      plot.band = {result->value, result->error, summary_.plateau.first - 0.4, summary_.plateau.last + 0.4};
    return plot;
  }

  void flow() {
    const FlowHistory& flow = run_.monitors.flow;
    if (!summary_.charge) return;
    Plot charge =
        history_plot("Topological charge", fmt::format("at t/a² = {:g}", flow.times.back()), flow.charge, {});
    charge.reference = 0;
    add(charge);

    Plot curves =
        titled("Gradient flow", fmt::format("t₀ and w₀² lie where the curves reach {}", flow_reference));
    curves.x_label = "t/a²";
    curves.whole_x = false;
    curves.reference = flow_reference;
    curves.curves = {{"t²E", Stroke::line, 0}, {"W = t d(t²E)/dt", Stroke::line, second_colour}};
    curves.curves[0].y = column_means(flow.energy.from(summary_.cut).values);
    curves.curves[1].y = column_means(flow.slope.from(summary_.cut).values);
    for (Curve& curve : curves.curves) curve.x = flow.times;
    add(curves);

    // The energy at a fixed flow time is among the slowest modes of a chain.
    const double time = summary_.t0 ? summary_.t0->value : flow.times.back();
    const auto index =
        static_cast<std::size_t>(std::ranges::lower_bound(flow.times, time) - flow.times.begin());
    History energy;
    for (std::size_t i = 0; i < flow.charge.size(); ++i) {
      energy.add(flow.charge.trajectories[i], flow.energy.values[i].at(index));
    }
    add(history_plot("Flowed energy t²E", fmt::format("at t/a² = {:g}", flow.times[index]), energy,
                     estimate_mean(energy.from(summary_.cut))));
  }

  void spectrum(const SpectrumHistory& history) {
    Plot plot = chain_plot("Spectrum of " + history.name, "within the rational range");
    plot.cut = static_cast<double>(summary_.cut - 1);  // each is labelled by the trajectory before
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

  void cost_histories() {
    Plot seconds = history_plot("Seconds", "per trajectory", run_.seconds(), summary_.seconds);
    seconds.reference = 0;
    add(seconds);
    if (run_.table.rows.back().iterations.empty()) return;
    add(history_plot("Solver iterations", "per trajectory, all monomials",
                     run_.table.history(&TrajectoryRow::total_iterations), {}));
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
    for (std::size_t k = 0; k < iterations.size(); k += 2) {
      plot.bars.push_back({fmt::format("columns {} and {}", k + 5, k + 6),
                           static_cast<double>(iterations[k] + iterations[k + 1]), 0});
    }
    add(plot);
  }

  const RunData& run_;
  const Summary& summary_;
  std::vector<Section> sections_;
};

}  // namespace

std::vector<Section> plan_figures(const RunData& run, const Summary& summary) {
  return Figures(run, summary).sections();
}

}  // namespace trefoil::analysis
