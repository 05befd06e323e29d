#include "tune/state.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/errors.h"
#include "communication/ranks.h"
#include "io/file.h"
#include "io/io_group.h"

namespace trefoil {

void to_json(nlohmann::json& json, const RationalRange& range) {
  json = {{"degree", range.degree}, {"low", range.low}, {"high", range.high}};
  if (range.floor) json["floor"] = *range.floor;
}

void from_json(const nlohmann::json& json, RationalRange& range) {
  range = {json.at("degree"), json.at("low"), json.at("high")};
  if (json.contains("floor")) range.floor = json["floor"].get<double>();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IntegratorLevel, scheme, steps, lambda)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Integrator, length, levels)

namespace tune {

// Raise it whenever these lists change, or the way in which candidates follow from the facts.
constexpr int state_version = 2;

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SolveCost, force, action)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ForceProfile, power_moments, force_squared, curvature, curvature_squared,
                                   hessian_squared, stiffness, mean_part, force_rest, cg, multigrid,
                                   cg_iterations, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SharedCosts, drift, fermion_kick, multigrid_setup, multigrid_upkeep,
                                   batch_share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Race, cg, multigrid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, samples, round, race)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, tallies, shared)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QuarkFacts, lowest_eigenvalue, rational, polynomial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, candidate, level, multigrid)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, parts, integrator)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Prediction, seconds, variance, strain)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trial, plan, predicted, dh, chances, seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, subject, spent, spent_on_survey, usual_budget, draws, has_facts,
                                   has_raced, rounds, facts, survey, force_error, largest_ddh, before, trials,
                                   current)

std::optional<State> read_state(const std::filesystem::path& file, const std::string& subject) {
  const IoGroup io;
  if (!io.exists(file)) return std::nullopt;
  std::string text;
  io.on_first([&] { text = read_file(file); });
  ranks::broadcast(text);
  const auto refusal = [&](const std::string& reason) {
    return InputError(
        fmt::format("{} {}. Remove it to tune afresh, or give another --state", file.string(), reason));
  };
  try {
    const nlohmann::json json = nlohmann::json::parse(text);
    if (json.at("version") != state_version)
      throw refusal(
          fmt::format("has version {}, and this release reads {}", json["version"].dump(), state_version));
    State state = json.get<State>();
    if (state.subject != subject) throw refusal("holds the tuning of another input, or for another lattice");
    return state;
  } catch (const nlohmann::json::exception& error) {
    throw refusal(fmt::format("is not a state of tune ({})", error.what()));
  }
}

void write_state(const std::filesystem::path& file, const State& state) {
  IoGroup().on_first([&] {
    nlohmann::json json = state;
    json["version"] = state_version;
    std::error_code reported_by_the_write;
    std::filesystem::create_directories(file.parent_path(), reported_by_the_write);
    const Draft draft(file);
    write_file(draft.path(), json.dump() + "\n");
    draft.publish();
  });
}

}  // namespace tune
}  // namespace trefoil
