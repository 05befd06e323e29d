#include "tune/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
#include "tune/rounding.h"
#include "tune/search.h"
#include "tune/survey.h"
#include "tune/tolerance.h"
#include "tune/trial.h"

namespace trefoil::tune {
namespace {

constexpr double usual_budget_in_trajectories = 35;
constexpr double smallest_usual_budget = 15;  // seconds
constexpr double share_of_thermalisation = 0.3;
constexpr double share_of_input = 0.12;
constexpr double share_of_survey = 0.22;
constexpr std::size_t most_input_trajectories = 16;
constexpr int most_samples = 8;
constexpr int most_rounds = 4;
constexpr double useful_trajectories_in_a_round = 9;
constexpr int fewest_trajectories_in_a_round = 3;
constexpr int most_trajectories_in_a_round = 20;
// A plan that has been tried is kept, unless another promises more than this.
constexpr double gain_worth_a_new_trial = 1.05;
// A measured variance is uncertain, so it may exceed the goal by this factor.
constexpr double slack_in_variance = 1.3;
constexpr double retreat_from_a_spike = 0.85;
constexpr double surprising_factor = 2;  // in the variance
constexpr double tightest_tolerance = 1e-12;

// Puts `hmc` into the input, and reads the result as a user's file would be read.
Input with_action(Input input, HmcSpec hmc, double force_tolerance) {
  input.solver = relative_settings(input.solver, volume(input.lattice.size));
  input.solver.force_tolerance = force_tolerance;
  for (const MonomialSpec& monomial : hmc.monomials) {
    std::ranges::find(input.quarks, monomial.quark.name, &Quark::name)->rational = monomial.quark.rational;
  }
  input.hmc = std::move(hmc);
  return parse_input(to_yaml(input), "the tuned input");
}

Input on_lattice(Input input, const Extents& size) {
  input.lattice.size = size;
  input.lattice.ranks.reset();
  input.hmc.multigrid.blocks.clear();
  input.run.start.tile = input.run.start.kind == StartKind::file;
  return parse_input(to_yaml(input), "--scale-to");
}

class Tuner {
 public:
  Tuner(const Input& input, const std::filesystem::path& folder, const Options& options)
      : input_(input),
        options_(options),
        bench_(input, folder, options.clock),
        goal_{variance_at_acceptance(options.acceptance)} {
    before_.input = input;
  }

  Outcome run() {
    if (bench_.is_hot_or_cold()) {
      bench_.thermalise(input_.hmc, share_of_thermalisation * options_.budget.value_or(INFINITY));
      if (!options_.budget) start_ = options_.clock();
    }
    time_the_input();
    candidates_ = list_candidates(
        input_.hmc, bench_.quark_facts(input_, volume(options_.scale_to.value_or(input_.lattice.size))));
    const Model model = survey();
    predict_the_input(model);
    choose_tolerance(model);
    for (int left = most_rounds; left > 0; --left) try_a_plan(model, left);

    const Trial& best = *best_trial();
    calibrate(model, best);
    Outcome outcome = conclude(model, best);
    if (options_.scale_to) extrapolate(outcome, model, *options_.scale_to);
    return outcome;
  }

 private:
  double spent() const { return options_.clock() - start_; }

  void run_input() {
    const Probe probe = bench_.advance(input_.hmc);
    before_.dh.push_back(probe.dh);
    before_.seconds.push_back(probe.seconds);
    log::info("the input: dH {:+.3g} in {:.3g} s", probe.dh, probe.seconds);
  }

  // The first trajectory also pays for tuning launches.
  void time_the_input() {
    run_input();
    run_input();
    if (std::isnan(before_.dh[0]) && std::isnan(before_.dh[1])) {
      throw NumericalError("the input's own trajectories fail, and tuning needs them to run");
    }
    before_.seconds.erase(before_.seconds.begin());
    budget_ = options_.budget.value_or(
        std::max(usual_budget_in_trajectories * before_.seconds[0], smallest_usual_budget));
    log::info("the budget is {:.0f} s", budget_);
  }

  // The input's trajectories carry the field from one sample to the next.
  Model survey() {
    Survey survey(candidates_, input_.hmc.gauge);
    double survey_seconds = 0;
    for (bool goes_on = true; goes_on;) {
      const int samples = survey.samples();
      goes_on = samples < 2 || (samples < most_samples &&
                                survey_seconds * (samples + 1) / samples < share_of_survey * budget_);
      if (goes_on) {
        survey_seconds += bench_.seconds_of([&] { survey.sample(bench_); });
        log::info("survey {}, over {} candidate monomials", survey.samples(), candidates_.monomials.size());
      }
      const std::size_t next = before_.dh.size() + 1;
      if (next <= most_input_trajectories &&
          static_cast<double>(next) * before_.seconds[0] < share_of_input * budget_) {
        run_input();
        goes_on = true;
      }
    }
    force_errors_ = survey.force_errors();
    return survey.model(input_.hmc.integrator.length);
  }

  void predict_the_input(const Model& model) {
    Scales scales;
    for (const MonomialSpec& m : candidates_.monomials) {
      scales.force_solves.push_back(
          solve_cost_factor(relative_settings(m.solver, volume(input_.lattice.size)).force_tolerance));
    }
    before_.plan = candidates_.input;
    before_.predicted = model.predict(before_.plan, scales);
    scales_.seconds = before_.belief().seconds / before_.predicted.seconds;
    // The input may be far from the plans to come, so it says only a little about their errors.
    scales_.variance =
        std::clamp(std::sqrt(before_.belief().variance / before_.predicted.variance), 0.5, 2.0);
  }

  // `tolerance` is that of the most sensitive force.
  double tolerance_of(std::size_t candidate, double tolerance) const {
    const double error = force_errors_[candidate];
    return error > 0 ? matching_tolerance(error, largest_error_, tolerance) : tolerance;
  }

  Input input_for(const Plan& plan, double tolerance) const {
    Candidates candidates = candidates_;
    for (std::size_t i = 0; i < candidates.monomials.size(); ++i) {
      SolverSettings& settings = candidates.monomials[i].solver;
      settings = relative_settings(settings, volume(input_.lattice.size));
      settings.force_tolerance = tolerance_of(i, tolerance);
    }
    return with_action(input_, realise(input_.hmc, candidates, plan), tolerance);
  }

  void set_tolerance(double tolerance) {
    tolerance_ = tolerance;
    scales_.force_solves.clear();
    for (std::size_t i = 0; i < force_errors_.size(); ++i)
      scales_.force_solves.push_back(solve_cost_factor(tolerance_of(i, tolerance)));
  }

  void choose_tolerance(const Model& model) {
    if (input_.hmc.monomials.empty()) return;
    largest_error_ = std::ranges::max(force_errors_);
    set_tolerance(survey_tolerance);
    const Plan plan = find_plan(model, candidates_, scales_, goal_);
    largest_error_ = 0;
    for (const Part& part : plan.parts)
      largest_error_ = std::max(largest_error_, force_errors_[part.candidate]);
    const auto rehearse = [&](double tolerance, bool check) {
      return bench_.rehearse(input_for(plan, tolerance).hmc, check);
    };
    set_tolerance(loosest_tolerance(rehearse, options_.largest_ddh, tightest_tolerance));
    bench_.next_draw();
  }

  double merit(const Trial& trial) const {
    return score(trial.belief(), {slack_in_variance * goal_.variance, goal_.strain});
  }

  Trial* best_trial() {
    const auto best = std::ranges::min_element(trials_, {}, [&](const Trial& trial) { return merit(trial); });
    return best == trials_.end() ? nullptr : &*best;
  }

  Trial& next_trial(const Model& model) {
    const Plan plan = find_plan(model, candidates_, scales_, goal_);
    const Prediction predicted = model.predict(plan, scales_);
    Trial* best = best_trial();
    if (best != nullptr && merit(*best) <= gain_worth_a_new_trial * score(predicted, goal_)) return *best;
    if (const auto same = std::ranges::find(trials_, plan, &Trial::plan); same != trials_.end()) return *same;
    Trial& trial = trials_.emplace_back(Trial{plan, input_for(plan, tolerance_), predicted, {}, {}});
    log::info("trying, for a predicted {:.3g} s and acceptance {:.2f}:\n{}", predicted.seconds,
              predicted.acceptance(), describe_levels(trial.input.hmc));
    return trial;
  }

  void check_reversibility(Trial& trial) {
    const Probe probe = bench_.advance(input_for(trial.plan, tolerance_).hmc, true);
    trial.dh.push_back(probe.dh);
    // An unstable trajectory is irreversible at any tolerance.
    if (trial.has_spike()) return;
    largest_ddh_ = std::max(largest_ddh_, probe.ddh);
    if (probe.ddh <= options_.largest_ddh || input_.hmc.monomials.empty()) return;
    set_tolerance(std::max(tidy(tolerance_ * options_.largest_ddh / (3 * probe.ddh)), tightest_tolerance));
    log::info("|ddH| was {:.1e}, so the force tolerance is now {:g}", probe.ddh, tolerance_);
    largest_ddh_ = bench_.advance(input_for(trial.plan, tolerance_).hmc, true).ddh;
  }

  void calibrate(const Model& model, const Trial& trial) {
    const Prediction modelled = model.predict(trial.plan, scales_);
    scales_.variance *= trial.belief().variance / modelled.variance;
    scales_.seconds *= trial.belief().seconds / modelled.seconds;
  }

  // A new plan needs enough trajectories to be judged. What is left after that goes to the best one so far.
  void try_a_plan(const Model& model, int rounds_left) {
    const double left = budget_ - spent();
    const double affordable = trials_.empty() ? INFINITY : left / best_trial()->belief().seconds;
    if (affordable < fewest_trajectories_in_a_round) return;
    Trial& trial = affordable < useful_trajectories_in_a_round ? *best_trial() : next_trial(model);
    const double rounds = std::floor(left / trial.predicted.seconds / useful_trajectories_in_a_round);
    const double end =
        spent() + (budget_ - spent()) / std::clamp(rounds, 1.0, static_cast<double>(rounds_left));
    if (trial.dh.empty()) check_reversibility(trial);
    trial.input = input_for(trial.plan, tolerance_);
    for (int count = 1; count < most_trajectories_in_a_round; ++count) {
      const Probe probe = bench_.advance(trial.input.hmc);
      trial.dh.push_back(probe.dh);
      trial.seconds.push_back(probe.seconds);
      const bool hopeless = trial.has_spike() || trial.belief().variance > 4 * goal_.variance;
      if (count + 1 >= fewest_trajectories_in_a_round && (hopeless || spent() + probe.seconds > end)) break;
    }
    log::info("measured {:.3g} s and acceptance {:.2f} over {} trajectories", trial.belief().seconds,
              trial.acceptance().value, trial.dh.size());
    // A plan that fails near its stability limit says more about that limit than about other plans.
    const double scale_before = scales_.variance;
    calibrate(model, trial);
    const bool is_strained = trial.predicted.strain > retreat_from_a_spike * goal_.strain;
    if (trial.has_spike() || (is_strained && scales_.variance > surprising_factor * scale_before)) {
      goal_.strain = std::min(goal_.strain, retreat_from_a_spike * trial.predicted.strain);
      if (is_strained) scales_.variance = std::min(scales_.variance, surprising_factor * scale_before);
    }
  }

  std::string summary(const Trial& best) const {
    std::string text = fmt::format("\nBefore:\n{}\nAfter:\n{}\n\n{}", describe_levels(input_.hmc),
                                   describe_levels(best.input.hmc), comparison_table(before_, best));
    if (!input_.hmc.monomials.empty()) {
      text += fmt::format(
          "With force tolerances from {:g} up, the largest |ddH| was {:.1e}; the bound is {:g}.\n",
          tolerance_, largest_ddh_, options_.largest_ddh);
    }
    if (best.has_spike() || best.acceptance().value < options_.acceptance - 0.1) {
      text += "Warning: no plan was confirmed at the target acceptance. Give a larger --budget.\n";
    }
    if (largest_ddh_ > options_.largest_ddh) text += "Warning: the bound on |ddH| was not met.\n";
    return text + fmt::format("Tuning took {:.0f} s, as much as {:.1f} trajectories of the input.\n", spent(),
                              spent() / before_.belief().seconds);
  }

  // If the best trial fell short, it gets more steps: a small change, and in the safe direction.
  Outcome conclude(const Model& model, const Trial& best) const {
    const Goal goal{slack_in_variance * goal_.variance, goal_.strain};
    Plan plan = best.plan;
    int& steps = plan.integrator.levels.back().steps;
    Prediction predicted = model.predict(plan, scales_);
    for (; predicted.variance > goal.variance || (best.has_spike() && predicted.strain > goal.strain);
         predicted = model.predict(plan, scales_))
      ++steps;

    Outcome outcome{input_for(plan, tolerance_), summary(best)};
    if (plan != best.plan) {
      outcome.summary += fmt::format(
          "That fell short of the target, so the result has {} outer steps, for a predicted acceptance of "
          "{:.2f}.\n",
          steps, predicted.acceptance());
    }
    if (!options_.scale_to && !before_.has_spike() && before_.acceptance().value >= options_.acceptance &&
        merit(before_) <= score(predicted, goal)) {
      outcome.input = input_;
      outcome.summary += "The input meets the target at no more cost, and is returned as it is.\n";
    }
    return outcome;
  }

  // Costs and the variances of dH and ddH all grow with the volume.
  void extrapolate(Outcome& outcome, const Model& model, const Extents& size) {
    const double growth =
        static_cast<double>(volume(size)) / static_cast<double>(volume(input_.lattice.size));
    set_tolerance(tidy(tolerance_ / std::sqrt(growth)));
    scales_.variance *= growth;
    scales_.seconds *= growth;
    const Plan plan = find_plan(model, candidates_, scales_, goal_);
    outcome.input = on_lattice(input_for(plan, tolerance_), size);
    outcome.summary += fmt::format(
        "\nScaled to {}, for a predicted acceptance of {:.2f}:\n{}\nThis is an extrapolation, and no "
        "trajectory has "
        "confirmed it. A larger lattice has lower modes: tune again there.\n",
        size_text(size), model.predict(plan, scales_).acceptance(), describe_levels(outcome.input.hmc));
  }

  const Input& input_;
  const Options& options_;
  double start_ = options_.clock();
  double budget_ = 0;
  Workbench bench_;
  Goal goal_;
  Scales scales_;
  double tolerance_ = input_.solver.force_tolerance;
  std::vector<double> force_errors_;  // of each candidate, over its tolerance
  double largest_error_ = 0;          // in the first plan
  double largest_ddh_ = 0;
  Candidates candidates_;
  Trial before_;
  std::deque<Trial> trials_;
};

}  // namespace

Outcome tune(const Input& input, const std::filesystem::path& folder, const Options& options) {
  if (options.scale_to) {
    on_lattice(input, *options.scale_to);  // so that a bad size is refused before the work
    if (volume(*options.scale_to) < volume(input.lattice.size)) {
      throw InputError("--scale-to must name a lattice at least as large as the input's");
    }
  }
  return Tuner(input, folder, options).run();
}

}  // namespace trefoil::tune
