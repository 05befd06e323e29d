#include "tune/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "tune/acceptance.h"

namespace trefoil::tune {
namespace {

constexpr int most_levels = 5;
constexpr double most_steps = 4000;
constexpr int restarts_of_a_scout = 3;
constexpr int restarts_of_a_search = 10;
constexpr int moves_for_each_node = 1000;
constexpr double doubt_in_an_estimate = 0.1;  // in the same units as the temperature, in a final search
constexpr double first_temperature = 0.1;     // in units of the logarithm of the score
constexpr double last_temperature = 0.002;

struct SchemeChoice {
  Scheme scheme;
  double lambda;
};

// 2MNPOSITION is left out: it would bind every level, for the sake of one force evaluation.
constexpr double usual_lambda = IntegratorLevel{}.lambda;
constexpr std::array<SchemeChoice, 13> scheme_choices{{{Scheme::two_mn, 0.19},
                                                       {Scheme::two_mn, 0.17},
                                                       {Scheme::two_mn, 0.18},
                                                       {Scheme::two_mn, 0.2},
                                                       {Scheme::two_mn, 0.21},
                                                       {Scheme::two_mn, 0.22},
                                                       {Scheme::two_mn, 0.24},
                                                       {Scheme::two_mn_fg, 1.0 / 6},
                                                       {Scheme::omf4, usual_lambda},
                                                       {Scheme::abadaba, usual_lambda},
                                                       {Scheme::leapfrog, usual_lambda},
                                                       {Scheme::tapered, usual_lambda},
                                                       {Scheme::tapered_fg, usual_lambda}}};

// A level holds the steps that it wants in a whole trajectory, so that a change to one hardly moves the
// others.
struct LevelWish {
  int choice = 0;
  double steps = 1;
};

// For each node of a family but the last: the level of the monomial that starts there, if one does.
using Cuts = std::vector<int>;
constexpr int no_monomial = -1;

struct Layout {
  std::array<LevelWish, most_levels> levels;  // those without a force are skipped
  std::vector<Cuts> splits;
  int multigrid_nodes = 0;  // the monomials that start at the first so many nodes use it, if they can
};

class Annealer {
 public:
  Annealer(const Model& model, const Candidates& candidates, const Scales& scales, const Goal& goal,
           Search kind)
      : model_(model),
        candidates_(candidates),
        scales_(scales),
        goal_(goal),
        is_final_(kind == Search::final) {}

  Plan best_plan() {
    Layout best = random_layout();
    double best_energy = energy(best);
    int moves_per_restart = moves_for_each_node;
    for (const Family& family : candidates_.families)
      moves_per_restart += moves_for_each_node * family.last_node;
    for (int restart = 0; restart < (is_final_ ? restarts_of_a_search : restarts_of_a_scout); ++restart) {
      Layout current = random_layout();
      double current_energy = energy(current);
      Layout next;
      for (int move = 0; move < moves_per_restart; ++move) {
        const double progress = static_cast<double>(move) / moves_per_restart;
        const double temperature =
            first_temperature * std::pow(last_temperature / first_temperature, progress);
        next = current;
        // Often two changes pay only together.
        for (int changes = 1 + below(3); changes > 0; --changes) mutate(next);
        const double next_energy = energy(next);
        if (!(next_energy < current_energy - temperature * std::log(uniform()))) continue;
        std::swap(current, next);
        current_energy = next_energy;
        if (current_energy < best_energy && !(is_final_ && estimates(*plan_of(current)) > 0))
          std::tie(best, best_energy) = std::tie(current, current_energy);
      }
    }
    return *plan_of(best);
  }

 private:
  int below(std::size_t count) { return static_cast<int>(engine_() % count); }
  double uniform() { return (static_cast<double>(engine_()) + 0.5) / 4294967296.0; }

  Layout random_layout() {
    Layout layout;
    const double outer_steps = (4 + below(12)) * model_.length();
    for (int level = 0; level < most_levels; ++level) {
      layout.levels[level] = {0, std::ldexp(outer_steps, most_levels - 1 - level)};
    }
    for (const Family& family : candidates_.families) {
      Cuts split(family.last_node, 1 + below(most_levels - 1));
      for (int node = 1; node < family.last_node; ++node)
        split[node] = std::max(1, split[node - 1] - below(2));
      layout.splits.push_back(split);
    }
    layout.multigrid_nodes = below(most_levels);
    return layout;
  }

  void mutate(Layout& layout) {
    const auto rescale = [](LevelWish& level, double factor) {
      level.steps = std::clamp(level.steps * factor, 1.0, most_steps);
    };
    const int kind = below(layout.splits.empty() ? 3 : 8);
    LevelWish& level = layout.levels[layout.splits.empty() ? 0 : below(most_levels)];
    const double factor = std::exp(uniform() - uniform());
    if (kind == 0) {
      rescale(level, factor);
    } else if (kind == 1) {
      for (LevelWish& each : layout.levels) rescale(each, std::sqrt(factor));
    } else if (kind == 2) {
      const double before = evaluations_per_step(level);
      level.choice = below(scheme_choices.size());
      rescale(level, before / evaluations_per_step(level));
    } else if (kind == 3) {
      layout.multigrid_nodes = std::max(0, layout.multigrid_nodes + 2 * below(2) - 1);
    } else {
      mutate(layout.splits[below(layout.splits.size())]);
    }
  }

  void mutate(Cuts& split) {
    const int node = below(split.size());
    const int kind = below(3);
    if (kind == 0 && node > 0) {
      split[node] = no_monomial;
    } else if (kind == 1 && node > 1) {
      std::swap(split[node], split[node - 1]);
    } else {
      split[node] = below(most_levels);
    }
  }

  static IntegratorLevel level_of(const LevelWish& wish, double calls) {
    const SchemeChoice choice = scheme_choices[wish.choice];
    return {choice.scheme,
            std::max(fewest_steps(choice.scheme), static_cast<int>(std::lround(wish.steps / calls))),
            choice.lambda};
  }

  double evaluations_per_step(const LevelWish& wish) const {
    const StepShape& shape = model_.shape(level_of(wish, 1));
    return shape.force_evaluations(2) - shape.force_evaluations(1);
  }

  // Nothing if the layout joins nodes that no candidate joins.
  std::optional<Plan> plan_of(const Layout& layout) const {
    Plan plan{{{gauge_candidate, 0}}, {model_.length(), {}}};
    std::array<bool, most_levels> used{true};
    for (std::size_t f = 0; f < layout.splits.size(); ++f) {
      const Family& family = candidates_.families[f];
      for (int to = family.last_node, from = to - 1; from >= 0; --from) {
        if (layout.splits[f][from] == no_monomial) continue;
        const auto edge = family.candidates.find({from, to});
        if (edge == family.candidates.end()) return std::nullopt;
        const bool has_force = candidates_.monomials[edge->second].type->has_force();
        const ForceProfile& p = model_.profile(edge->second);
        const bool multigrid = p.multigrid.force > 0 && (p.cg.force == 0 || from < layout.multigrid_nodes);
        plan.parts.push_back({edge->second, has_force ? layout.splits[f][from] : 0, multigrid});
        used[plan.parts.back().level] = true;
        to = from;
      }
    }
    double calls = 1;
    for (int level = most_levels - 1; level >= 0; --level) {
      if (!used[level]) continue;
      const IntegratorLevel settings = level_of(layout.levels[level], calls);
      // The model knows a tapered level only where it spans the whole trajectory.
      if (is_tapered(settings.scheme) && !plan.integrator.levels.empty()) return std::nullopt;
      plan.integrator.levels.insert(plan.integrator.levels.begin(), settings);
      calls *= model_.shape(settings).drifts(settings.steps);
    }
    // A trial learns far less without kicks between the outer steps. Only tapering gains enough for that.
    const Scheme outer = plan.integrator.levels.back().scheme;
    if (begins_with_drift(outer) && !is_tapered(outer)) return std::nullopt;
    for (Part& part : plan.parts)
      part.level = static_cast<int>(std::count(used.begin(), used.begin() + part.level, true));
    return plan;
  }

  double estimates(const Plan& plan) const {
    return static_cast<double>(std::ranges::count_if(
        plan.parts, [&](const Part& part) { return model_.profile(part.candidate).is_estimate; }));
  }

  // A final search passes through estimates, as they join the plans that are measured.
  double energy(const Layout& layout) const {
    const std::optional<Plan> plan = plan_of(layout);
    if (!plan) return INFINITY;
    return std::log(score(model_.predict(*plan, scales_), goal_)) +
           (is_final_ ? doubt_in_an_estimate * estimates(*plan) : 0);
  }

  const Model& model_;
  const Candidates& candidates_;
  Scales scales_;
  Goal goal_;
  bool is_final_;
  std::mt19937 engine_;  // a fixed seed: every rank must find the same plan
};

}  // namespace

// Beyond the goal's variance the penalty takes over from the acceptance, which would soon underflow.
double score(const Prediction& prediction, const Goal& goal) {
  const double variance = std::max(prediction.variance, 0.0);
  const double excess =
      std::max({variance / goal.variance, std::pow(prediction.strain / goal.strain, 4), 1.0});
  return prediction.seconds / acceptance_at_variance(std::min(variance, goal.variance)) * excess;
}

Plan find_plan(const Model& model, const Candidates& candidates, const Scales& scales, const Goal& goal,
               Search kind) {
  return Annealer(model, candidates, scales, goal, kind).best_plan();
}

Plan adjust_steps(Plan plan, const std::function<double(const Plan&)>& merit) {
  // Move m changes level m / 2, and the last is none.
  const int moves = 2 * static_cast<int>(plan.integrator.levels.size()) + 1;
  double least = merit(plan);
  for (Plan start; start != plan;) {
    start = plan;
    for (int pair = 0; pair < moves * moves; ++pair) {
      Plan other = start;
      for (const int move : {pair / moves, pair % moves}) {
        if (move + 1 == moves) continue;
        IntegratorLevel& level = other.integrator.levels[move / 2];
        level.steps = std::max(fewest_steps(level.scheme), level.steps + 2 * (move % 2) - 1);
      }
      if (const double value = merit(other); value < least) std::tie(plan, least) = std::tie(other, value);
    }
  }
  return plan;
}

}  // namespace trefoil::tune
