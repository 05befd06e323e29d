#include "tune/trial.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "analysis/gamma_method.h"
#include "tune/candidates.h"

namespace trefoil::tune {
namespace {

// The model is good to about a factor 2 in the variance, which is what this many trajectories would tell.
constexpr double weight_of_prediction = 3;
constexpr double size_of_a_spike = 5;
constexpr std::string_view scheme_names[] = {"leapfrog", "2mn", "2mnfg", "2mnposition", "omf4"};

double measured_cost(const Trial& trial) {
  return analysis::median_of(trial.seconds) / trial.acceptance().value;
}

}  // namespace

bool Trial::has_spike() const {
  const double limit = size_of_a_spike + 4 * std::sqrt(predicted.variance);
  return std::ranges::any_of(dh, [&](double value) { return !(std::abs(value) < limit); });
}

Prediction Trial::belief() const {
  const auto count = static_cast<double>(dh.size());
  const double share = count / (count + weight_of_prediction);
  const double variance =
      std::pow(variance_at_acceptance(acceptance().value), share) * std::pow(predicted.variance, 1 - share);
  return {analysis::median_of(seconds), variance, predicted.strain};
}

std::string describe_levels(const HmcSpec& spec) {
  std::vector<std::string> lines;
  for (int level = static_cast<int>(spec.integrator.levels.size()) - 1; level >= 0; --level) {
    std::vector<std::string> forces;
    for (const MonomialSpec& monomial : terms_of(spec)) {
      if (monomial.level == level && monomial.type->has_force()) forces.push_back(describe(monomial));
    }
    const auto [scheme, steps, lambda] = spec.integrator.levels[level];
    const bool has_lambda = scheme != Scheme::leapfrog && scheme != Scheme::omf4;
    lines.push_back(
        fmt::format("  level {}: {} x {}{}: {}", level, steps, scheme_names[static_cast<int>(scheme)],
                    has_lambda ? fmt::format(" (lambda {:.3g})", lambda) : "", fmt::join(forces, ", ")));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

std::string comparison_table(const Trial& before, const Trial& after) {
  std::string table = fmt::format("{:<34}{:>13}{:>13}\n", "", "before", "after");
  const auto row = [&](std::string_view label, const auto& cell) {
    table += fmt::format("{:<34}{:>13}{:>13}\n", label, cell(before), cell(after));
  };
  const auto digits = [](double value) { return fmt::format("{:.3g}", value); };
  row("seconds per trajectory, predicted", [&](const Trial& t) { return digits(t.predicted.seconds); });
  row("                        measured",
      [&](const Trial& t) { return digits(analysis::median_of(t.seconds)); });
  row("acceptance, predicted",
      [&](const Trial& t) { return fmt::format("{:.3f}", t.predicted.acceptance()); });
  row("            measured, from dH",
      [](const Trial& t) { return analysis::with_error(t.acceptance().value, t.acceptance().error); });
  row("seconds per accepted, predicted",
      [&](const Trial& t) { return digits(t.predicted.seconds / t.predicted.acceptance()); });
  row("                      measured", [&](const Trial& t) { return digits(measured_cost(t)); });
  row("step over its stability limit",
      [&](const Trial& t) { return fmt::format("{:.2f}", t.predicted.strain); });
  row("trajectories measured", [](const Trial& t) { return std::to_string(t.dh.size()); });
  return table + fmt::format("The measured gain per accepted trajectory is a factor {:.3g}.\n",
                             measured_cost(before) / measured_cost(after));
}

}  // namespace trefoil::tune
