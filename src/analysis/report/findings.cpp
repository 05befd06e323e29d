#include "analysis/report/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace trefoil::analysis {
namespace {

constexpr std::size_t fewest_samples_to_judge = 20;
constexpr double fewest_independent_samples = 25;
// Errors are themselves uncertain, and the report is read daily: three of them would cry wolf.
constexpr double alarming_pull = 3.5;
constexpr double low_acceptance = 0.6;
constexpr double wasteful_acceptance = 0.97;
constexpr double spike_in_dh = 10;
constexpr int long_run_of_rejections = 10;
constexpr double largest_pcac_over_mu = 0.1;
constexpr double margin_below_spectrum = 1.5;
constexpr double margin_above_spectrum = 1.02;
constexpr double large_violation_of_reversibility = 1e-2;
constexpr double alarming_slowdown = 1.5;

std::string printed(const Estimate& estimate) { return with_error(estimate.value, estimate.error); }

bool can_judge(const Observable& observable) {
  return observable && observable->samples >= fewest_samples_to_judge;
}

History part_of(const History& history, std::size_t begin, std::size_t end) {
  History part;
  for (std::size_t i = begin; i < end; ++i) part.add(history.trajectories[i], history.values[i]);
  return part;
}

class Examination {
 public:
  Examination(const RunData& run, const Summary& summary) : run_(run), summary_(summary) {}

  std::vector<Finding> findings() && {
    thermalisation();
    acceptance();
    boltzmann_factor();
    spikes();
    twist();
    for (const SpectrumHistory& history : run_.monitors.spectra) spectrum(history);
    topology();
    scales();
    reversibility();
    speed();
    for (const std::string& note : run_.table.notes) add(Status::note, "output.data", "{}", note);
    for (const std::string& note : run_.monitors.notes) add(Status::note, "Files", "{}", note);
    std::ranges::stable_sort(findings_, {}, &Finding::status);
    return std::move(findings_);
  }

 private:
  template <class... Args>
  void add(Status status, std::string topic, fmt::format_string<Args...> format, Args&&... args) {
    findings_.push_back({status, std::move(topic), fmt::format(format, std::forward<Args>(args)...)});
  }

  void thermalisation() {
    constexpr auto topic = "Thermalisation";
    const History kept = run_.plaquette().from(summary_.cut);
    if (const auto last = run_.details.last_without_accept_step; last && *last >= summary_.cut) {
      add(Status::warning, topic, "The means include trajectories without an accept step, up to number {}.",
          *last);
      return;
    }
    if (kept.size() < fewest_samples_to_judge) {
      add(Status::warning, topic, "Too few trajectories ({}) to judge the chain, or to trust the errors.",
          kept.size());
      return;
    }
    const Estimate early = estimate_mean(part_of(kept, 0, kept.size() / 2));
    const Estimate late = estimate_mean(part_of(kept, kept.size() / 2, kept.size()));
    const double independent = estimate_mean(kept).effective_samples;
    if (std::abs(early.value - late.value) > alarming_pull * std::hypot(early.error, late.error)) {
      add(Status::warning, topic, "The plaquette still drifts: {} in the first half, {} in the second.",
          printed(early), printed(late));
    } else if (summary_.cut < summary_.suggested_cut / 2 + run_.table.rows.front().number / 2) {
      add(Status::warning, topic, "The cut at {} keeps the start of the chain in the means; try {}.",
          summary_.cut, summary_.suggested_cut);
    } else if (independent < fewest_independent_samples) {
      add(Status::warning, topic, "Only about {:.0f} independent plaquettes: the errors may be too small.",
          independent);
    } else {
      add(Status::ok, topic,
          "The plaquette is steady from trajectory {}, with about {:.0f} independent values.",
          kept.trajectories.front(), independent);
    }
  }

  void acceptance() {
    constexpr auto topic = "Acceptance";
    int streak = 0;
    int longest = 0;
    for (const double accepted : run_.accepted().from(summary_.cut).values) {
      streak = accepted > 0 ? 0 : streak + 1;
      longest = std::max(longest, streak);
    }
    if (streak >= long_run_of_rejections) {
      add(Status::warning, topic, "The chain is stuck: the last {} trajectories were rejected.", streak);
    } else if (longest >= long_run_of_rejections) {
      add(Status::warning, topic, "The chain was stuck for {} trajectories in a row.", longest);
    }
    if (!summary_.acceptance || !can_judge(summary_.acceptance)) return;
    const double rate = summary_.acceptance->value;
    if (rate < low_acceptance) {
      add(Status::warning, topic, "Only {:.0f} % are accepted. Take more steps, or run `trefoil tune`.",
          100 * rate);
    } else if (rate > wasteful_acceptance) {
      add(Status::note, topic, "{:.0f} % are accepted. Fewer steps would be cheaper: see `trefoil tune`.",
          100 * rate);
    }
  }

  void boltzmann_factor() {
    constexpr auto topic = "Exactness";
    if (!summary_.boltzmann_factor || !can_judge(summary_.boltzmann_factor)) return;
    const Estimate& factor = *summary_.boltzmann_factor;
    if (std::abs(factor.value - 1) <= alarming_pull * factor.error) {
      add(Status::ok, topic, "<exp(-dH)> = {} is compatible with 1.", printed(factor));
    } else {
      add(Status::warning, topic,
          "<exp(-dH)> = {} should be 1. The chain is not in equilibrium, the solver tolerances are too "
          "loose, or dH is too large to average.",
          printed(factor));
    }
  }

  void spikes() {
    const History dh = run_.dh().from(summary_.cut);
    History spikes;
    for (std::size_t i = 0; i < dh.size(); ++i) {
      if (!(std::abs(dh.values[i]) < spike_in_dh)) spikes.add(dh.trajectories[i], dh.values[i]);
    }
    if (spikes.empty()) return;
    add(Status::warning, "Stability",
        "|dH| is above {} or not a number in {} of {} trajectories, last in number {} (dH = {:.3g}). The "
        "integrator may be near its instability.",
        spike_in_dh, spikes.size(), dh.size(), spikes.trajectories.back(), spikes.values.back());
  }

  void twist() {
    constexpr auto topic = "Maximal twist";
    if (!summary_.pcac_mass || !can_judge(summary_.pcac_mass) || run_.details.twisted_mass == 0.0) return;
    const Estimate& mass = *summary_.pcac_mass;
    const double mu = std::abs(run_.details.twisted_mass.value_or(0));
    const std::string value =
        printed(mass) +
        (mu > 0 ? fmt::format(", or {} of mu", with_error(mass.value / mu, mass.error / mu)) : "");
    if (std::abs(mass.value) - alarming_pull * mass.error > largest_pcac_over_mu * mu) {
      add(mu > 0 ? Status::warning : Status::note, topic, "The PCAC mass is {}. For maximal twist, {} kappa.",
          value, mass.value > 0 ? "raise" : "lower");
    } else if (mu > 0 && std::abs(mass.value) + mass.error > largest_pcac_over_mu * mu) {
      add(Status::note, topic, "The PCAC mass is {}: not yet shown to be below a tenth of mu.", value);
    } else {
      add(Status::ok, topic, "The PCAC mass is {}.", value);
    }
  }

  void spectrum(const SpectrumHistory& history) {
    constexpr auto topic = "Rational range";
    double room_below = INFINITY;
    double room_above = INFINITY;
    std::optional<std::int64_t> last_outside;
    for (std::size_t i = 0; i < history.lowest.size(); ++i) {
      // The label is that of the trajectory before.
      if (history.lowest.trajectories[i] + 1 < summary_.cut && i + 1 < history.lowest.size()) continue;
      const double below = history.lowest.values[i] / history.lower_bound.values[i];
      const double above = history.upper_bound.values[i] / history.highest.values[i];
      if (std::min(below, above) < 1) last_outside = history.lowest.trajectories[i];
      room_below = std::min(room_below, below);
      room_above = std::min(room_above, above);
    }
    const std::string room =
        fmt::format("a factor {:.3g} to spare below and {:.3g} above", room_below, room_above);
    if (last_outside) {
      add(Status::warning, topic,
          "The spectrum of {} left its range at the {} end, last after trajectory {}. Widen it.",
          history.name, room_below < 1 ? "lower" : "upper", *last_outside);
    } else if (room_below < margin_below_spectrum || room_above < margin_above_spectrum) {
      add(Status::warning, topic, "The spectrum of {} is close to a bound: {}.", history.name, room);
    } else {
      add(Status::ok, topic, "The spectrum of {} is inside, with {}.", history.name, room);
    }
  }

  void topology() {
    constexpr auto topic = "Topology";
    if (!summary_.charge || !can_judge(summary_.charge)) return;
    const History charge = run_.monitors.flow.charge.from(summary_.cut);
    std::size_t changes = 0;
    std::size_t last_change = 0;
    for (std::size_t i = 1; i < charge.size(); ++i) {
      if (std::lround(charge.values[i]) == std::lround(charge.values[i - 1])) continue;
      ++changes;
      last_change = i;
    }
    if (charge.size() - last_change >= std::max(fewest_samples_to_judge, charge.size() / 2)) {
      add(Status::warning, topic, "The charge is frozen at Q = {} since trajectory {}.",
          std::lround(charge.values.back()), charge.trajectories[last_change]);
    } else if (2 * summary_.charge->effective_samples <
               std::min(fewest_independent_samples, 0.5 * static_cast<double>(charge.size()))) {
      add(Status::warning, topic, "The charge moves slowly: only about {:.0f} independent values.",
          summary_.charge->effective_samples);
    } else if (std::abs(summary_.charge->value) > alarming_pull * summary_.charge->error) {
      add(Status::warning, topic, "<Q> = {} should be 0.", printed(*summary_.charge));
    } else {
      add(Status::ok, topic, "The charge moves: {} changes of sector in {} measurements.", changes,
          charge.size());
    }
  }

  void scales() {
    if (!summary_.charge || (summary_.t0 && summary_.w0)) return;
    const char* missing = summary_.t0 ? "w0" : "t0";
    add(Status::note, "Flow", "No {}: the curve does not rise through {} by t = {:g}.",
        summary_.t0 || summary_.w0 ? missing : "t0 or w0", flow_reference, run_.monitors.flow.times.back());
  }

  void reversibility() {
    const History checks = run_.monitors.reversibility.from(summary_.cut);
    if (checks.empty()) return;
    const bool small =
        std::ranges::all_of(checks.values, [](double ddh) { return ddh < large_violation_of_reversibility; });
    add(small ? Status::ok : Status::warning, "Reversibility", "The largest |ddH| is {:.1e}.{}",
        std::ranges::max(checks.values), small ? "" : " Tighten the force tolerance.");
  }

  void speed() {
    const History seconds = run_.seconds().from(summary_.cut);
    if (seconds.size() < fewest_samples_to_judge) return;
    const double usual = median_of(seconds.values);
    const double recent =
        median_of(part_of(seconds, seconds.size() - fewest_samples_to_judge / 2, seconds.size()).values);
    if (recent > alarming_slowdown * usual) {
      add(Status::warning, "Speed", "The latest trajectories take {:.3g} s, against a usual {:.3g} s.",
          recent, usual);
    }
  }

  const RunData& run_;
  const Summary& summary_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> examine(const RunData& run, const Summary& summary) {
  return Examination(run, summary).findings();
}

std::string_view status_name(Status status) {
  constexpr std::string_view names[] = {"warning", "note", "ok"};
  return names[static_cast<int>(status)];
}

std::string format_report(const RunData& run, const Summary& summary, const std::vector<Finding>& findings) {
  constexpr std::string_view columns = "{:<11} {:<19} {:<13} {}\n";
  std::string text = describe_cut(run, summary) + "\n\n";
  text += fmt::format(columns, "observable", "mean", "tau_int", "samples");
  for (const NamedEstimate& named : named_estimates(summary)) {
    text += fmt::format(columns, named.key, named.mean(), named.tau_int(), named.estimate.samples);
  }
  text += '\n';
  for (const Finding& finding : findings) {
    text += fmt::format("{:<9}{}: {}\n", status_name(finding.status), finding.topic, finding.text);
  }
  return text;
}

}  // namespace trefoil::analysis
