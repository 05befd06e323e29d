#include "config/tmlqcd/conversion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <tuple>

#include "base/errors.h"
#include "config/action.h"
#include "config/import.h"
#include "config/keys.h"
#include "keys/text.h"

namespace trefoil {
namespace config::tmlqcd {
namespace {

// Drops the rounding error of a quotient or a root, so that 0.0053 does not come out as 0.005299999999999999.
double tidied(double value) { return to_real(fmt::format("{:.15g}", value)).value_or(value); }

// Only the first operator is read, and only by the correlators.
std::optional<std::string> known_keywords(const Block& block, const Script& script) {
  if (block.kind == "Integrator") return integrator_keywords();
  if (block.kind == "Monomial")
    return is_offline(script) ? reweighting_keywords(block) : monomial_keywords(block);
  if (block.kind == "Measurement") return measurement_keywords(block);
  const bool has_correlators = std::ranges::any_of(script.all("Measurement"), [](const Block* measurement) {
    return measurement->type == "CORRELATORS" && measurement->integer("Frequency", 1) > 0;
  });
  if (has_correlators && block.kind == "Operator" && &block == script.all("Operator").front())
    return operator_keywords(block);
  return std::nullopt;
}

// All at once, and before a misspelt keyword is missed as a required one.
void refuse_unknown_keywords(const Script& script, Notes& notes) {
  std::vector<std::string> messages = script.globals.unknown_keywords(global_keywords(), notes);
  for (const Block& block : script.blocks) {
    if (const auto known = known_keywords(block, script)) {
      std::ranges::move(block.unknown_keywords(*known, notes), std::back_inserter(messages));
    }
  }
  if (!messages.empty()) throw InputError(fmt::format("{}", fmt::join(messages, "\n")));
}

}  // namespace

double kappa_of(const Block& block, const char* keyword, const char* why_required) {
  const double kappa = block.require(keyword, why_required).real();
  if (kappa <= 0 || kappa >= 1) block.refuse(keyword, "must lie between 0 and 1");
  return kappa;
}

Quark quark_of(const Block& block, bool has_clover) {
  Quark quark;
  quark.kappa = kappa_of(block, "Kappa", "tmLQCD would take 0.125, whatever the global Kappa is");
  if (has_clover) quark.csw = block.require("CSW", "tmLQCD would take -1, whatever the global CSW is").real();
  return quark;
}

double twisted_mass(const Block& block, const char* keyword, double kappa) {
  return tidied(block.real(keyword, 0) / (2 * kappa));
}

double tolerance_of(const Block& block, const char* keyword, double fallback) {
  const double squared = block.real(keyword, fallback);
  if (squared <= 0 || squared >= 1) block.refuse(keyword, "must lie between 0 and 1");
  return tidied(std::sqrt(squared));
}

bool asks_for_multigrid(const Block& block) {
  const Assignment* solver = block.find("Solver");
  return solver != nullptr && (same_word(solver->value, "mg") || same_word(solver->value, "DDalphaAMG"));
}

bool same_quark(const Quark& a, const Quark& b) {
  const auto values = [](const Quark& q) {
    const RationalRange r = q.rational.value_or(RationalRange{});
    return std::tuple(q.kappa, q.csw, q.mu, q.is_doublet, q.mu_sigma, q.mu_delta, r.degree, r.low, r.high);
  };
  return values(a) == values(b);
}

}  // namespace config::tmlqcd

Imported import_tmlqcd_text(std::string_view text, const std::filesystem::path& file,
                            std::optional<int> ranks) {
  namespace tmlqcd = config::tmlqcd;
  const tmlqcd::Script script = tmlqcd::parse_script(text, file.string());
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  Input input;
  tmlqcd::Notes notes;
  tmlqcd::refuse_unknown_keywords(script, notes);
  tmlqcd::convert_globals(script, folder, input, notes);
  tmlqcd::convert_process_grid(script, ranks, input, notes);
  if (tmlqcd::is_offline(script)) {
    tmlqcd::convert_offline(script, input, notes);
  } else {
    tmlqcd::convert_integrator(script, input, notes);
    tmlqcd::convert_monomials(script, input, notes);
    tmlqcd::convert_measurements(script, input, notes);
    for (const config::Flaw& flaw : config::action_flaws(input)) {
      input.incomplete_action = true;
      notes.push_back(
          fmt::format("{}: {}; this is kept, and stated as action.incomplete", file.string(), flaw.reason));
    }
  }
  // Reading it back applies every check that a written input gets.
  config::Node root = config::write_tree(input);
  root.origin = file.string() + ", as converted";
  config::label(root);
  return {config::read_tree(root, folder), notes};
}

Imported import_tmlqcd(const std::filesystem::path& file, std::optional<int> ranks) {
  return import_tmlqcd_text(config::read_text(file), file, ranks);
}

}  // namespace trefoil
