#include "config/input.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "base/log.h"
#include "config/action.h"
#include "config/keys.h"
#include "hmc/schedule.h"
#include "keys/text.h"
#include "keys/yaml.h"
#include "solvers/solve.h"

namespace trefoil {
namespace config {
namespace {

void check_ranks(const LatticeSettings& lattice, const Node& root) {
  for (int mu = 0; lattice.ranks && mu < 4; ++mu) {
    const int ranks = (*lattice.ranks)[mu];
    if (lattice.size[mu] % (2 * ranks) != 0) {
      refuse(root, "lattice.ranks",
             fmt::format("{} ranks do not divide the extent {} in {} into even parts", ranks,
                         lattice.size[mu], "xyzt"[mu]));
    }
  }
}

void check_levels(const HmcSpec& hmc, const Node& root) {
  const std::vector<IntegratorLevel>& levels = hmc.integrator.levels;
  std::vector<bool> is_used(levels.size());
  const auto use = [&](std::size_t level, const std::string& path) {
    if (level >= levels.size()) {
      refuse(root, path,
             fmt::format("level {} is missing: integrator.levels has the levels 0 to {}", level,
                         levels.size() - 1));
    }
    is_used[level] = true;
  };
  use(hmc.gauge_term.level, "action.gauge.level");
  for (std::size_t i = 0; i < hmc.monomials.size(); ++i) {
    use(hmc.monomials[i].level, fmt::format("action.monomials.{}.level", i));
  }
  for (std::size_t i = 1; i < levels.size(); ++i) {
    if (!is_used[i]) refuse(root, fmt::format("integrator.levels.{}", i), "no monomial is on this level");
  }
  try {
    require_feasible(hmc.integrator);
  } catch (const InputError& error) {
    refuse(root, "integrator.levels", error.what());
  }
}

void check_action(const Input& input, const Node& root) {
  if (input.incomplete_action) return;
  const std::vector<Flaw> flaws = action_flaws(input);
  if (flaws.empty()) return;
  std::string reason = flaws[0].reason;
  for (std::size_t i = 1; i < flaws.size(); ++i)
    reason += fmt::format("; {}: {}", flaws[i].path, flaws[i].reason);
  refuse(root, flaws[0].path, reason + ". If this is meant, set action.incomplete to true");
}

void check_multigrid(const MultigridSettings& m, const Node& root) {
  if (!m.blocks.empty() && !m.vectors.empty() && m.blocks.size() != m.vectors.size()) {
    refuse(root, "solver.multigrid.vectors",
           "blocks and vectors must both have one entry for each coarse level");
  }
}

void check_random(const Input& input, const Node& root) {
  constexpr std::int64_t max_streams = 1 << 20;
  const RandomSettings& random = input.random;
  if (random.generator != Generator::ranlux) return;
  if (random.seed >= std::uint64_t{1} << 31) refuse(root, "run.seed", "ranlux takes a seed below 2^31");
  if (const auto flaw = ranlux_grid_flaw(random.ranlux_grid, input.lattice.size)) {
    refuse(root, "run.ranlux_grid", *flaw);
  }
  if (volume(random.ranlux_grid) > max_streams) refuse(root, "run.ranlux_grid", "the limit is 2^20 streams");
}

bool describes_chain(const Node& root, InputUse use) {
  const Node* action = root.find("action");
  const bool has_gauge = action != nullptr && action->find("gauge") != nullptr;
  const bool has_integrator = root.find("integrator") != nullptr;
  if (use == InputUse::measuring) return has_gauge && has_integrator;
  return use == InputUse::chain || has_gauge || has_integrator || root.find("monitor") == nullptr;
}

}  // namespace

Input read_tree(const Node& root, const std::filesystem::path& folder, InputUse use) {
  if (root.kind == Node::Kind::empty) refuse(root, "the input is empty");
  // A later version has keys that this one would only call unknown.
  if (const Node* version = root.find("version")) version_key().read(*version);
  Input input;
  input.makes_chain = describes_chain(root, use);
  input_keys(input, folder).read(root);
  check_ranks(input.lattice, root);
  if (input.makes_chain) {
    check_levels(input.hmc, root);
    check_action(input, root);
  } else {
    input.hmc.monomials.clear();
  }
  check_multigrid(input.hmc.multigrid, root);
  check_random(input, root);
  return input;
}

Node write_tree(Input input) { return input_keys(input, {}).write(); }

}  // namespace config

Input parse_input(std::string_view text, const std::filesystem::path& file,
                  const std::vector<std::string>& overrides, InputUse use) {
  if (text.find("\nBeginMonomial") != std::string_view::npos ||
      text.find("\nBeginMeasurement") != std::string_view::npos) {
    throw InputError(file.string() + ": this is an input of tmLQCD's; 'trefoil import' converts it");
  }
  config::Node root = config::parse_yaml(text, file.string());
  for (const std::string& assignment : overrides) config::apply_override(root, assignment);
  config::label(root);
  return config::read_tree(root, std::filesystem::absolute(file).parent_path(), use);
}

Input load_input(const std::filesystem::path& file, const std::vector<std::string>& overrides, InputUse use) {
  Input input = parse_input(config::read_text(file), file, overrides, use);
  for (const std::string& warning : input_warnings(input)) log::warning("{}", warning);
  for (const MonomialSpec& m : input.hmc.monomials) {
    if (std::min(m.solver.force_tolerance, m.solver.action_tolerance) < smallest_residual)
      note_rounding_floor();
  }
  return input;
}

std::string to_yaml(const Input& input) { return config::yaml_document(config::write_tree(input)); }

}  // namespace trefoil
