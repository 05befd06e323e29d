#include "tune/tune.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/errors.h"
#include "base/log.h"
#include "communication/ranks.h"
#include "results/output_folder.h"
#include "tune/summary.h"

namespace trefoil::tune {
namespace {

constexpr double usual_budget_in_trajectories = 35;
constexpr double smallest_usual_budget = 15;  // seconds
constexpr double share_of_thermalisation = 0.3;
constexpr double share_of_input = 0.1;
constexpr double share_of_survey = 0.25;        // for rounds after the first
constexpr double share_of_first_survey = 0.45;  // beyond it, only the fewest scouts run
constexpr std::size_t most_input_trajectories = 8;
constexpr int most_rounds = 8;
// In a round. A plan of the narrowest candidates alone is far dearer than any that a user would write.
constexpr int fewest_scouts = 2;
constexpr int most_scouts = 6;
// The energies along the way make a trajectory about this much longer.
constexpr double cost_of_energies = 1.35;
// A plan that is being tried is kept, unless another promises more than this, and can be judged too.
constexpr double gain_worth_a_new_trial = 1.06;
constexpr double trajectories_to_judge = 3;
constexpr double precise_enough = 0.01;  // the error of an acceptance
// Irreversible force errors of this share of the bound on |ddH| leave a scatter of ddH of about that size, so
// the bound is five standard deviations away.
constexpr double first_force_error = 0.2;
constexpr std::size_t trajectories_between_checks = 8;
constexpr double seconds_between_saves = 30;

struct Stopped {
  std::string reason;
};

// The run and its monitors do not matter.
std::string subject_of(Input input, const Options& options) {
  input.run = {};
  input.random = {};
  input.monitors = {};
  input.lattice.ranks.reset();
  return to_yaml(input) + (options.scale_to ? "# scaled to " + size_text(*options.scale_to) : "");
}

class Tuner {
 public:
  Tuner(const Input& input, const std::filesystem::path& folder, const Options& options, StopConditions& stop)
      : input_(input),
        folder_(folder),
        options_(options),
        stop_(stop),
        file_(options.state_file.value_or(folder / "tune.json")) {
    const std::string subject = subject_of(input, options);
    state_ = read_state(file_, subject).value_or(State{});
    if (state_.spent > 0) log::info("going on from {}, after {:.0f} s", file_.string(), state_.spent);
    state_.subject = subject;
    if (state_.force_error == 0) state_.force_error = first_force_error * options.largest_ddh;
  }

  std::optional<Outcome> run() {
    try {
      prepare();
      if (state_.rounds == 0) survey_round();
      time_the_input();
      while (next_trajectory()) {
        const double rounds = state_.rounds;
        if (rounds < most_rounds &&
            state_.spent_on_survey * (rounds + 1) / rounds < share_of_survey * budget())
          survey_round();
      }
    } catch (const Stopped& stopped) {
      write_state(file_, state_);
      log::info("stopped after {:.0f} s: {}. The same command goes on from {}", state_.spent, stopped.reason,
                file_.string());
      return std::nullopt;
    }
    const Outcome outcome = conclude(input_, options_, planner(), state_);
    if (options_.state_file) save();
    std::error_code ignored;
    if (!options_.state_file && ranks::is_first()) std::filesystem::remove(file_, ignored);
    return outcome;
  }

 private:
  double budget() const { return options_.budget.value_or(state_.usual_budget); }
  double left() const { return budget() - state_.spent; }

  const Planner& planner() {
    if (!planner_) planner_.emplace(input_, options_, candidates_, state_);
    return *planner_;
  }

  // It is made on first use, as a tuning that has spent its budget needs no field.
  Workbench& bench() {
    if (bench_) return *bench_;
    bench_.emplace(input_, folder_, options_.clock, state_.draws);
    if (bench_->is_hot_or_cold()) {
      const double seconds = bench_->seconds_of([&] {
        bench_->thermalise(input_.hmc, share_of_thermalisation * options_.budget.value_or(INFINITY),
                           [&] { stop_if_due(std::nullopt); });
      });
      if (options_.budget && state_.spent == 0) state_.spent = seconds;
    }
    return *bench_;
  }

  void stop_if_due(std::optional<double> next_seconds) const {
    if (const std::optional<std::string> reason = stop_.reason(next_seconds)) throw Stopped{*reason};
  }

  // A lost state costs only time, so a folder that cannot be written does not end the job.
  void save() {
    saved_at_ = state_.spent;
    try {
      write_state(file_, state_);
    } catch (const IoError& error) {
      log::warning("{}", error.what());
    }
  }

  // One piece of work, before which the job may stop. Its time goes to the budget, and is returned.
  double work(double forecast, const std::function<void()>& job) {
    constexpr double margin = 1.3;
    if (state_.spent - saved_at_ > seconds_between_saves) save();
    Workbench& on = bench();
    stop_if_due(has_progress_ ? std::optional(margin * forecast) : std::nullopt);
    const double seconds = on.seconds_of(job);
    state_.spent += seconds;
    state_.draws = on.draws();
    return seconds;
  }

  // The pieces of the survey are of a kind, so the longest so far is the forecast.
  void survey_work(const std::function<void()>& job) {
    const double seconds = work(longest_survey_work_, job);
    longest_survey_work_ = std::max(longest_survey_work_, seconds);
    state_.spent_on_survey += seconds;
    planner_.reset();
  }

  void prepare() {
    const std::int64_t sites = volume(input_.lattice.size);
    if (!state_.has_facts) {
      survey_work([&] {
        state_.facts = bench().quark_facts(input_, volume(options_.scale_to.value_or(input_.lattice.size)));
      });
      state_.has_facts = has_progress_ = true;
    }
    candidates_ = list_candidates(input_.hmc, state_.facts, input_.lattice.size);
    state_.survey.tallies.resize(candidates_.monomials.size());
    state_.before.plan = candidates_.input;
    if (state_.has_raced) return;
    const bool is_asked_for = std::ranges::any_of(input_.hmc.monomials, [](const MonomialSpec& m) {
      return m.solver.method == SolverMethod::multigrid;
    });
    const bool is_large = sites >= fewest_sites_to_time_multigrid;
    if ((is_large || (is_asked_for && !options_.scale_to)) && bench().fits_multigrid())
      survey_work([&] { race_solvers(state_.survey, candidates_, bench(), is_asked_for); });
    state_.has_raced = true;
  }

  // The input's monomials and the narrowest candidates come first. A wider one is measured only when a search
  // wants it on the strength of its estimate, and from then on in every round.
  void survey_round() {
    const int round = state_.rounds + 1;
    std::optional<Surveyor> surveyor;
    const auto measure = [&](int candidate) {
      Tally& tally = state_.survey.tallies[candidate];
      if (tally.round == round) return;
      if (!surveyor) {
        survey_work([&] {
          bench().next_draw();
          surveyor.emplace(state_.survey, candidates_, bench());
        });
      }
      survey_work([&] { surveyor->measure(candidate); });
      tally.round = round;
      has_progress_ = true;
    };
    log::info("survey {}", round);
    for (int candidate = 0; candidate < std::ssize(candidates_.monomials); ++candidate) {
      const std::size_t samples = state_.survey.tallies[candidate].samples.size();
      const bool is_due = candidates_.monomials[candidate].type->has_force()
                              ? samples > 0 || candidates_.narrowest_like(candidate) == candidate
                              : samples == 0;
      if (is_due) measure(candidate);
    }
    if (state_.usual_budget == 0) {
      state_.before.predicted = planner().here(state_.before.plan);
      state_.usual_budget =
          std::max(usual_budget_in_trajectories * state_.before.predicted.seconds, smallest_usual_budget);
      log::info("the input should take {:.3g} s for a trajectory; the budget is {:.0f} s",
                state_.before.predicted.seconds, budget());
    }
    for (int scout = 0; scout < most_scouts; ++scout) {
      if (scout >= fewest_scouts && state_.spent_on_survey >= share_of_first_survey * budget()) break;
      Plan plan;
      survey_work([&] { plan = planner().search(Search::scout); });
      std::erase_if(plan.parts,
                    [&](const Part& part) { return state_.survey.tallies[part.candidate].round > 0; });
      if (plan.parts.empty()) break;
      for (const Part& part : plan.parts) {
        if (bench().fits(candidates_.monomials[part.candidate])) measure(part.candidate);
      }
    }
    if (surveyor) bench().next_draw();
    state_.rounds = round;
    is_time_to_search_ = true;
  }

  Probe add_trajectory(Trial& trial, const HmcSpec& spec, bool check, double forecast) {
    Probe probe;
    work(forecast, [&] { probe = bench().advance(spec, check); });
    has_progress_ = true;
    trial.dh.push_back(probe.dh);
    trial.chances.push_back(probe.chance);
    if (!check && probe.seconds > 0) trial.seconds.push_back(probe.seconds);
    return probe;
  }

  // Only a large budget has room for the comparison.
  void time_the_input() {
    const double seconds = cost_of_energies * state_.before.predicted.seconds;
    const double affordable = std::min<double>(share_of_input * budget() / seconds, most_input_trajectories);
    while (affordable >= 2 && static_cast<double>(state_.before.dh.size() + 1) <= affordable &&
           left() > seconds) {
      log::info("a trajectory of the input:");
      add_trajectory(state_.before, input_.hmc, false, seconds);
    }
  }

  double cost_of(const Plan& plan) { return cost_of_energies * planner().here(plan).seconds; }

  void choose_trial() {
    const Trial* current = state_.current < 0 ? nullptr : &state_.trials[state_.current];
    const bool must_change = current == nullptr || current->has_spike();
    if (!must_change && (!is_time_to_search_ || left() < trajectories_to_judge * cost_of(current->plan)))
      return;
    is_time_to_search_ = false;
    Plan plan;
    work(0, [&] { plan = planner().search(Search::final); });
    if (!must_change) {
      // Other steps for a plan that is known are the safer change.
      const Plan adjusted = planner().conclusion();
      if (planner().merit(adjusted) < gain_worth_a_new_trial * planner().merit(plan)) plan = adjusted;
      const double gain = plan == adjusted ? 1.01 : gain_worth_a_new_trial;
      if (planner().merit(current->plan) <= gain * planner().merit(plan)) return;
    }
    state_.current =
        static_cast<int>(std::ranges::find(state_.trials, plan, &Trial::plan) - state_.trials.begin());
    if (state_.current == std::ssize(state_.trials)) state_.trials.push_back({plan, planner().here(plan)});
    const Prediction predicted = planner().here(plan);
    log::info("trying, for a predicted {:.3g} s, var(dH) {:.3g} and strain {:.2f}:\n{}", predicted.seconds,
              predicted.variance, predicted.strain, describe_levels(planner().spec_here(plan)));
  }

  // One trajectory is one draw of ddH, so a half of the bound already tightens the tolerances. In double
  // precision a solve is the same on the way back, and only the noise in dH limits them.
  void judge_reversibility(double ddh) {
    constexpr double share_of_exact_solver = 1e-3;
    constexpr double largest_force_error = 1.5e-3;
    const double load = ddh / options_.largest_ddh;
    double factor = load > 0.5 ? std::max(0.25 / load, 0.01) : 1;
    if (load < share_of_exact_solver && state_.largest_ddh < 0)
      factor = std::max(largest_force_error / state_.force_error, 1.0);
    state_.largest_ddh = std::max(state_.largest_ddh, ddh) * factor;
    if (factor == 1 || input_.hmc.monomials.empty()) return;
    state_.force_error *= factor;
    planner_.reset();
    log::info("|ddH| was {:.1e}, so the force tolerances change by a factor {:.2g}", ddh, factor);
  }

  // Returns whether there was one.
  bool next_trajectory() {
    if (left() <= 0) return false;
    choose_trial();
    Trial& trial = state_.trials[state_.current];
    const double cost = cost_of(trial.plan);
    if (left() < cost / 2 ||
        (!trial.dh.empty() && trial.acceptance().error < precise_enough / planner().growth() &&
         trial.dh.size() >= trajectories_between_checks && !is_time_to_search_))
      return false;
    // The first trajectory of all also tunes launches, so its time would say little anyway.
    const bool check = state_.largest_ddh < 0 ? left() > (trajectories_to_judge + 1) * cost
                                              : (trial.dh.size() + 1) % trajectories_between_checks == 0;
    const Probe probe = add_trajectory(trial, planner().spec_here(trial.plan), check, (check ? 2 : 1) * cost);
    // An unstable trajectory is irreversible at any tolerance. The variance of ddH grows with the volume.
    if (check && !trial.has_spike()) judge_reversibility(probe.ddh * std::sqrt(planner().growth()));
    is_time_to_search_ |= trial.dh.size() > 1 && std::has_single_bit(trial.dh.size());
    return true;
  }

  const Input& input_;
  const std::filesystem::path& folder_;
  const Options& options_;
  StopConditions& stop_;
  std::filesystem::path file_;
  State state_;
  Candidates candidates_;
  std::optional<Workbench> bench_;
  std::optional<Planner> planner_;
  double saved_at_ = 0;
  double longest_survey_work_ = 0;
  bool has_progress_ = false;  // until then only a signal or the stop file ends this job
  bool is_time_to_search_ = true;
};

}  // namespace

std::optional<Outcome> tune(const Input& input, const std::filesystem::path& folder, const Options& options,
                            StopConditions& stop) {
  if (options.scale_to) {
    on_lattice(input, *options.scale_to);  // so that a bad size is refused before the work
    if (volume(*options.scale_to) < volume(input.lattice.size)) {
      throw InputError("--scale-to must name a lattice at least as large as the input's");
    }
  }
  stop.watch(input.run.wall_time, FolderNames{folder}.stop_file());
  return Tuner(input, folder, options, stop).run();
}

}  // namespace trefoil::tune
