#include "tune/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/gamma_method.h"

namespace trefoil::tune {
namespace {

constexpr std::string_view scheme_names[] = {"leapfrog", "2mn",     "2mnfg",   "2mnposition",
                                             "omf4",     "abadaba", "tapered", "taperedfg"};

// A row for the input and for each trial, on the input's lattice.
std::string table_of_trials(const State& state, const Plan& result) {
  constexpr const char* columns = "{:<10}{:>7}{:>14}{:>11}{:>10}{:>12}{:>13}{:>8}\n";
  std::string table = fmt::format("{:<42}{:<22}{}\n", "", "seconds", "acceptance") +
                      fmt::format(columns, "", "steps", "trajectories", "predicted", "measured", "predicted",
                                  "measured", "strain");
  const auto row = [&](const std::string& name, const Trial& t) {
    const auto digits = [](double value) { return fmt::format("{:.3g}", value); };
    table += fmt::format(
        columns, name, t.plan.integrator.levels.back().steps, t.dh.size(), digits(t.predicted.seconds),
        t.seconds.empty() ? "" : digits(analysis::median_of(t.seconds)), digits(t.predicted.acceptance()),
        t.dh.empty() ? "" : analysis::with_error(t.acceptance().value, t.acceptance().error),
        fmt::format("{:.2f}", t.predicted.strain));
  };
  row("the input", state.before);
  for (std::size_t i = 0; i < state.trials.size(); ++i)
    row(state.trials[i].plan == result ? "the result" : fmt::format("trial {}", i + 1), state.trials[i]);
  return table;
}

}  // namespace

std::string describe_levels(const HmcSpec& spec) {
  std::vector<std::string> lines;
  for (int level = static_cast<int>(spec.integrator.levels.size()) - 1; level >= 0; --level) {
    std::vector<std::string> forces;
    for (const MonomialSpec& term : terms_of(spec)) {
      if (term.level == level && term.type->has_force())
        forces.push_back(describe(term) + (term.solver.method == SolverMethod::multigrid ? " by multigrid"
                                           : term.polynomial                             ? " by polynomial"
                                                                                         : ""));
    }
    const auto [scheme, steps, lambda] = spec.integrator.levels[level];
    lines.push_back(fmt::format(
        "  level {}: {} x {}{}: {}", level, steps, scheme_names[static_cast<int>(scheme)],
        has_lambda(scheme) ? fmt::format(" (lambda {:.3g})", lambda) : "", fmt::join(forces, ", ")));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

Outcome conclude(const Input& input, const Options& options, const Planner& planner, const State& state) {
  const Plan plan = planner.conclusion();
  const Prediction after = planner.there(plan);
  const Prediction before = planner.here(state.before.plan);
  const auto cost = [](const Prediction& p) { return p.seconds / p.acceptance(); };
  Outcome outcome{planner.input_there(plan), ""};
  std::string& text = outcome.summary;
  text = fmt::format("\nBefore:\n{}\nAfter:\n{}\n\n{}\n", describe_levels(input.hmc),
                     describe_levels(outcome.input.hmc), table_of_trials(state, plan));
  text += fmt::format(
      "{} a predicted acceptance of {:.3f}, var(dH) {:.3g}, and {:.3g} s for a trajectory: {:.3g} s for an "
      "accepted one",
      options.scale_to ? fmt::format("Scaled to {}, the result has", size_text(*options.scale_to))
                       : "The result has",
      after.acceptance(), after.variance, after.seconds, cost(after));
  text += options.scale_to
              ? ".\nThis is an extrapolation: the trials ran the same plan on the input's lattice.\n"
              : fmt::format(", where the input takes {:.3g} s.\n", cost(before));

  if (std::ranges::none_of(state.trials, [](const Trial& t) { return t.dh.size() > 1 && !t.has_spike(); }))
    text += "Warning: trajectories have not confirmed the plan. Give a larger --budget.\n";
  if (!input.hmc.monomials.empty()) {
    text += state.largest_ddh < 0
                ? "Warning: the budget left no room to check the reversibility.\n"
                : fmt::format("At the result's force tolerances |ddH| is up to {:.1e}; the bound is {:g}.\n",
                              state.largest_ddh, options.largest_ddh);
  }
  text += fmt::format("Tuning took {:.0f} s, as much as {:.1f} trajectories of the input.\n", state.spent,
                      state.spent / before.seconds);
  if (!options.scale_to && !state.before.dh.empty() && !state.before.has_spike() &&
      before.acceptance() >= options.acceptance && cost(before) <= cost(after)) {
    outcome.input = input;
    text += "The input meets the target at no more cost, and is returned as it is.\n";
  }
  return outcome;
}

}  // namespace trefoil::tune
