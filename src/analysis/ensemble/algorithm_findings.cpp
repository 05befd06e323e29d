#include <algorithm>
#include <cmath>

#include "analysis/ensemble/findings.h"
#include "analysis/significance.h"

namespace trefoil::analysis {
namespace {

constexpr double low_acceptance = 0.6;
constexpr double wasteful_acceptance = 0.97;
constexpr double spike_in_dh = 10;
constexpr int long_run_of_rejections = 10;
constexpr double largest_error_to_show_exactness = 0.1;
constexpr double margin_below_spectrum = 1.5;
constexpr double margin_above_spectrum = 1.02;
constexpr double large_violation_of_reversibility = 1e-2;
constexpr double alarming_slowdown = 1.5;

double chance_of_mean(const Estimate& mean, double expected) {
  return chance_of_deviation(mean.value - expected, mean.error, mean.effective_samples);
}

class AlgorithmExamination {
 public:
  explicit AlgorithmExamination(const Replica& chain) : chain_(chain) {}

  Findings findings() && {
    acceptance();
    exactness();
    spikes();
    for (const SpectrumHistory& history : chain_.monitors.spectra) spectrum(history);
    reversibility();
    speed();
    return std::move(findings_);
  }

 private:
  void acceptance() {
    constexpr auto topic = "Acceptance";
    int streak = 0;
    int longest = 0;
    const History accepted = chain_.accepted().from(chain_.cut);
    for (const double flag : accepted.values) {
      streak = flag > 0 ? 0 : streak + 1;
      longest = std::max(longest, streak);
    }
    if (streak >= long_run_of_rejections) {
      findings_.add(Status::warning, topic, "The chain is stuck: the last {} trajectories were rejected.",
                    streak);
    } else if (longest >= long_run_of_rejections) {
      findings_.add(Status::warning, topic, "The chain was stuck for {} trajectories in a row.", longest);
    }
    if (accepted.size() < fewest_samples_to_judge) return;
    const double rate = mean_of(accepted.values);
    if (rate < low_acceptance) {
      findings_.add(Status::warning, topic,
                    "Only {:.0f} % are accepted. Take more steps, or run `trefoil tune`.", 100 * rate);
    } else if (rate > wasteful_acceptance) {
      findings_.add(Status::note, topic,
                    "{:.0f} % are accepted. Fewer steps would be cheaper: see `trefoil tune`.", 100 * rate);
    }
  }

  // In equilibrium P(-dH) = exp(-dH) P(dH), and three tests follow:
  //   <exp(-dH)> = 1, whose error grows with the deviation when a few values carry the mean;
  //   dH < -x has a chance below exp(-x), which catches just those;
  //   <2 dH / (1 + exp dH)> = 0, which is <dH> = variance / 2 for a small dH, and holds for any.
  void exactness() {
    constexpr auto topic = "Exactness";
    const History dh = chain_.dh().from(chain_.cut);
    if (dh.empty()) return;
    History factor = dh;
    History balance = dh;
    History finite;
    double lowest = 0;
    for (std::size_t i = 0; i < dh.size(); ++i) {
      const double x = dh.values[i];
      factor.values[i] = std::isnan(x) ? 0 : std::exp(-x);
      balance.values[i] = std::isfinite(x) ? 2 * x / (1 + std::exp(x)) : 0;
      if (std::abs(x) < spike_in_dh) finite.add(dh.trajectories[i], x);
      lowest = std::fmin(lowest, x);
    }
    const Estimate mean = estimate_mean(factor);
    const std::string values = fmt::format("<exp(-dH)> = {}", with_error(mean.value, mean.error));
    const Status by_lowest = status_by_chance(static_cast<double>(dh.size()) * std::exp(lowest));
    const bool can_judge = dh.size() >= fewest_samples_to_judge;
    // Below this, dH is the rounding of H.
    const bool is_rounding = std::ranges::all_of(dh.values, [](double x) { return std::abs(x) < 1e-6; });
    const Status status =
        is_rounding
            ? Status::ok
            : status_by_chance(std::min(chance_of_mean(mean, 1), chance_of_mean(estimate_mean(balance), 0)));
    constexpr auto causes = "The chain is not in equilibrium, or the solver tolerances are too loose.";
    if (by_lowest != Status::ok) {
      findings_.add(by_lowest, topic, "{} should be 1, and an exact chain hardly ever has dH = {:.3g}. {}",
                    values, lowest, causes);
    } else if (!can_judge) {
      findings_.add(Status::unclear, topic, "{} is from too few trajectories to be held against 1.", values);
    } else if (status != Status::ok) {
      findings_.add(status, topic, "{} should be 1, and {} should be equal. {}", values, moments(finite),
                    status == Status::warning ? causes : "This may still be chance.");
    } else if (!(mean.error <= largest_error_to_show_exactness)) {
      findings_.add(Status::unclear, topic, "{} is too uncertain to show that it is 1.", values);
    } else {
      findings_.add(Status::ok, topic, "{} is compatible with 1, and {} fit each other.", values,
                    moments(finite));
    }
  }

  static std::string moments(const History& dh) {
    if (dh.empty()) return "<dH> and half its variance";
    const Estimate mean = estimate_mean(dh);
    History squares = dh;
    for (double& x : squares.values) x = std::pow(x - mean.value, 2) / 2;
    const Estimate half_variance = estimate_mean(squares);
    return fmt::format("<dH> = {} and half its variance, {},", with_error(mean.value, mean.error),
                       with_error(half_variance.value, half_variance.error));
  }

  void spikes() {
    const History dh = chain_.dh().from(chain_.cut);
    History spikes;
    for (std::size_t i = 0; i < dh.size(); ++i) {
      if (!(std::abs(dh.values[i]) < spike_in_dh)) spikes.add(dh.trajectories[i], dh.values[i]);
    }
    if (spikes.empty()) return;
    findings_.add(
        Status::warning, "Stability",
        "|dH| is above {} or not a number in {} of {} trajectories, last in number {} (dH = {:.3g}). The "
        "integrator may be near its instability.",
        spike_in_dh, spikes.size(), dh.size(), spikes.trajectories.back(), spikes.values.back());
  }

  void spectrum(const SpectrumHistory& history) {
    constexpr auto topic = "Rational range";
    double room_below = INFINITY;
    double room_above = INFINITY;
    std::optional<std::int64_t> last_outside;
    for (std::size_t i = 0; i < history.lowest.size(); ++i) {
      // The label is that of the trajectory before.
      if (history.lowest.trajectories[i] + 1 < chain_.cut && i + 1 < history.lowest.size()) continue;
      const double below = history.lowest.values[i] / history.lower_bound.values[i];
      const double above = history.upper_bound.values[i] / history.highest.values[i];
      if (std::min(below, above) < 1) last_outside = history.lowest.trajectories[i];
      room_below = std::min(room_below, below);
      room_above = std::min(room_above, above);
    }
    const std::string room =
        fmt::format("a factor {:.3g} to spare below and {:.3g} above", room_below, room_above);
    if (last_outside) {
      findings_.add(Status::warning, topic,
                    "The spectrum of {} left its range at the {} end, last after trajectory {}. Widen it.",
                    history.name, room_below < 1 ? "lower" : "upper", *last_outside);
    } else if (room_below < margin_below_spectrum || room_above < margin_above_spectrum) {
      findings_.add(Status::warning, topic, "The spectrum of {} is close to a bound: {}.", history.name,
                    room);
    } else {
      findings_.add(Status::ok, topic, "The spectrum of {} is inside, with {}.", history.name, room);
    }
  }

  void reversibility() {
    std::vector<double> checks = chain_.monitors.reversibility.from(chain_.cut).values;
    const std::vector<double>& unnumbered = chain_.monitors.unnumbered_reversibility;
    checks.insert(checks.end(), unnumbered.begin(), unnumbered.end());
    if (checks.empty()) return;
    const double largest =
        std::ranges::max(checks, {}, [](double ddh) { return std::isnan(ddh) ? INFINITY : ddh; });
    const bool small = largest < large_violation_of_reversibility;
    findings_.add(small ? Status::ok : Status::warning, "Reversibility", "The largest |ddH| is {:.1e}.{}{}",
                  largest, small ? "" : " Tighten the force tolerance.",
                  unnumbered.empty() ? "" : " Checks without a trajectory number count whatever the cut is.");
  }

  void speed() {
    const History seconds = chain_.seconds().from(chain_.cut);
    if (seconds.size() < fewest_samples_to_judge) return;
    const double usual = median_of(seconds.values);
    const double recent =
        median_of(seconds.part(seconds.size() - fewest_samples_to_judge / 2, seconds.size()).values);
    if (recent > alarming_slowdown * usual) {
      findings_.add(Status::warning, "Speed",
                    "The latest trajectories take {:.3g} s, against a usual {:.3g} s.", recent, usual);
    }
  }

  const Replica& chain_;
  Findings findings_;
};

}  // namespace

Findings examine_algorithm(const Replica& chain) { return AlgorithmExamination(chain).findings(); }

}  // namespace trefoil::analysis
