#include "analysis/ensemble/reweighting.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/ensemble/averages.h"

namespace trefoil::analysis {
namespace {

constexpr auto reweighting_topic = "Reweighting";
// Of the configurations. For a Gaussian ln w it is exp(-variance), so these are spreads of 1.5 and 0.8.
constexpr double share_that_is_too_far = 0.1;
constexpr double share_that_is_near = 0.5;
// A relative error of 1 is the most that positive samples can give, when one of them outweighs all others.
constexpr double noise_of_a_wild_estimator = 0.3;

// What takes the place of a quark at the target.
const Quark& at_target(const Quark& quark, const SeriesSettings& reweighting) {
  for (std::size_t i = 0; i < reweighting.simulated.size(); ++i) {
    if (same_operator(reweighting.simulated[i], quark)) return reweighting.quarks[i];
  }
  return quark;
}

struct MeasuredWeights {
  std::vector<History> replicas;  // the largest weight is 1
  std::vector<double> errors;
  std::size_t failed = 0;
};

MeasuredWeights measured_weights(const std::vector<Samples>& replicas) {
  MeasuredWeights weights;
  double largest = -INFINITY;
  for (const Samples& samples : replicas) {
    History& logarithms = weights.replicas.emplace_back();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const double logarithm = samples.values[i][0];
      if (!std::isfinite(logarithm)) {
        ++weights.failed;
        continue;
      }
      logarithms.add(samples.trajectories[i], logarithm);
      largest = std::max(largest, logarithm);
      if (std::isfinite(samples.values[i][1])) weights.errors.push_back(samples.values[i][1]);
    }
  }
  for (History& replica : weights.replicas) {
    for (double& value : replica.values) value = std::exp(value - largest);
  }
  return weights;
}

// (sum w)^2 / sum w^2
Derived effective_samples(std::vector<History> weights) {
  const Derived mean = average(weights);
  for (History& replica : weights) {
    for (double& weight : replica.values) weight *= weight;
  }
  const auto count = static_cast<double>(mean.samples());
  return derive(std::array{mean, average(weights)}, [&](auto m) { return count * m[0] * m[0] / m[1]; });
}

void judge_weights(Findings& findings, const std::string& subject, const MeasuredWeights& weights,
                   const Derived& effective) {
  const auto count = static_cast<double>(effective.samples());
  const std::string size = fmt::format("{}: the effective sample size is {:.1f} of {}", subject,
                                       effective.value, effective.samples());
  const double noise = weights.errors.empty() ? 0 : median_of(weights.errors);
  if (noise > noise_of_a_wild_estimator) {
    findings.add(Status::warning, reweighting_topic,
                 "{}, and a typical weight has an error of {:.0f} %. The target may be too far for a finite "
                 "variance of the estimator: take more steps, then more samples.",
                 size, 100 * noise);
  } else if (effective.value < share_that_is_too_far * count ||
             (effective.value < fewest_independent_to_judge / 2 &&
              effective.value < share_that_is_near * count)) {
    findings.add(
        Status::warning, reweighting_topic,
        "{}. The target is too far: a few configurations carry the weight, so the data show no finite "
        "variance, and neither the means nor their errors hold. Simulate nearer to it.",
        size);
  } else if (effective.value < share_that_is_near * count || effective.value < fewest_samples_to_judge) {
    findings.add(Status::unclear, reweighting_topic, "{}, too little to trust the errors.", size);
  } else {
    findings.add(Status::ok, reweighting_topic, "{}.", size);
  }
}

}  // namespace

void add_reweighted(Summary& summary, const Ensemble& ensemble, const CommonSeries& reweighting,
                    const ReportOptions& options) {
  const SeriesSettings& settings = reweighting.settings;
  const std::string name = settings.name + reweighting.suffix;
  const MeasuredWeights weights = measured_weights(ensemble.after_cuts(reweighting.replicas));
  if (weights.failed > 0) {
    summary.findings.add(
        Status::warning, reweighting_topic,
        "{} has no weight on {} configurations, and leaving them out biases its means. The target "
        "is too far for a finite variance of the estimator: take more steps.",
        name, weights.failed);
  }
  const Derived effective = effective_samples(weights.replicas);
  if (effective.samples() == 0) return;
  judge_weights(summary.findings, fmt::format("{}, to {}", name, settings.description()), weights, effective);
  if (const auto& physics = ensemble.physics; physics && physics->gauge) {
    for (const Quark& start : settings.simulated) {
      if (std::ranges::any_of(physics->sea, [&](const Quark& sea) { return same_operator(sea, start); }))
        continue;
      summary.findings.add(Status::warning, reweighting_topic,
                           "{} starts from {}, which the chain does not have.", name, describe_quark(start));
    }
  }

  // Without an action, the input of `measure` still says which quark it starts from.
  const Quark& light = std::isnan(ensemble.light.csw) && !settings.simulated.front().is_doublet
                           ? settings.simulated.front()
                           : ensemble.light;
  const Quark& target = at_target(light, settings);
  Averages averages(ensemble, options, summary, {name, weights.replicas, target.kappa});
  averages.add("effective_samples", "Effective sample size", effective);
  averages.add_plaquette();
  // An observable must be measured at the target too, so none of its quarks may be one that is replaced.
  const auto stays = [&](const Quark& quark) { return same_operator(at_target(quark, settings), quark); };
  bool has_pion = false;
  for (const CommonSeries& series : ensemble.series) {
    const std::vector<Quark>& quarks = series.settings.quarks;
    const std::size_t results = summary.results.size();
    if (series.settings.kind != SeriesKind::correlators) {
      if (std::ranges::all_of(quarks, stays)) averages.add_series(series);
    } else if (!has_pion && same_operator(quarks.front(), target)) {
      averages.add_series(series);
      has_pion = summary.results.size() > results;
    }
  }
  averages.add_flow();
  if (!has_pion && !target.is_doublet) {
    summary.findings.add(
        Status::note, reweighting_topic,
        "{} gives no PCAC or pion mass: they need correlators of the target's quark, {}, on the "
        "same configurations.",
        name, describe_quark(target));
  }
}

}  // namespace trefoil::analysis
