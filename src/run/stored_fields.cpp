#include "run/stored_fields.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "base/errors.h"
#include "base/log.h"
#include "config/action.h"
#include "keys/text.h"

namespace trefoil {
namespace {

constexpr double stated_precision = 1e-6;  // older programs print six digits
constexpr double unset_kappa = 0.125;      // what tmLQCD states if its input has no global Kappa

// A 32-bit conf.NNNN and the checkpoint that it was rounded from share their xlf-info, with plaquette and
// time.
bool hold_one_field(const FieldHeader& a, const FieldHeader& b) {
  if (a.storage.precision == b.storage.precision) return a.checksum && a.checksum == b.checksum;
  return a.labels.provenance && a.labels.xlf_info == b.labels.xlf_info;
}

// Uneven spacing would bias no mean, but a checkpoint is there only until the next job, or marks a failure.
bool is_off_the_grid(const StoredField& field) {
  const std::optional<Provenance>& provenance = field.header.labels.provenance;
  if (provenance) return !provenance->is_kept;
  const std::string name = std::filesystem::path(field.path).filename();
  return name == "conf.save";  // tmLQCD's
}

std::string parameters_of(const Quark& quark) {
  return fmt::format("kappa {}, csw {}, {}", quark.kappa, quark.csw,
                     quark.is_doublet
                         ? fmt::format("mu_sigma {}, mu_delta {}", quark.mu_sigma, quark.mu_delta)
                         : fmt::format("mu {}", quark.mu));
}

// What our own file states, if the input differs from it; else nothing.
std::string other_sea_quarks(const Input& input, const std::string& stored_input) {
  Input made;
  try {
    made = parse_input(stored_input);
  } catch (const InputError&) {
    return "";  // of a later release; the links serve all the same
  }
  std::vector<std::string> theirs;
  for (const Quark& quark : made.quarks) theirs.push_back(parameters_of(quark));
  const bool agrees = input.makes_chain ? config::quark_content(input.hmc) == config::quark_content(made.hmc)
                                        : std::ranges::all_of(input.quarks, [&](const Quark& quark) {
                                            return std::ranges::count(theirs, parameters_of(quark)) > 0;
                                          });
  if (agrees) return "";
  return theirs.empty() ? "no sea quarks" : fmt::format("{}", fmt::join(theirs, "; "));
}

// xlf-info has one kappa and one mu, which some programs give as 2 kappa mu.
std::string other_stated_quark(const Input& input, const std::string& xlf_info) {
  static const std::regex couplings(R"(kappa = ([-+.\de]+), (2\*kappa\*)?mu = ([-+.\de]+))");
  std::smatch match;
  if (!std::regex_search(xlf_info, match, couplings)) return "";
  const double kappa = config::to_real(match.str(1)).value_or(0);
  const double mu = std::abs(config::to_real(match.str(3)).value_or(0));
  const auto agrees = [&](const Quark& quark) {
    const auto is_mu = [&](double value) { return std::abs(std::abs(value) - mu) < stated_precision; };
    return std::abs(quark.kappa - kappa) < stated_precision &&
           (mu == 0 || is_mu(quark.mu) || is_mu(2 * quark.kappa * quark.mu));
  };
  const bool says_nothing = kappa == 0 || (kappa == unset_kappa && mu == 0);
  return says_nothing || std::ranges::any_of(input.quarks, agrees) ? "" : match.str(0);
}

}  // namespace

StoredFields choose_fields(const IoGroup& io, const std::vector<std::string>& files, const Extents& size) {
  std::vector<StoredField> named;
  for (const std::string& file : files) {
    if (files.size() > 1 &&
        std::filesystem::path(file).filename().string().starts_with("conf.save.damaged")) {
      log::info("{} is left out, as a job has found it damaged", file);
    } else {
      named.push_back({file, read_header(io, file, size)});
    }
  }
  const bool has_grid = !std::ranges::all_of(named, is_off_the_grid);
  StoredFields fields;
  for (const StoredField& field : named) {
    const std::int64_t number =
        field.header.labels.trajectory().value_or(number_in_name(field.path).value_or(0));
    if (has_grid && is_off_the_grid(field)) {
      log::info(
          "{} is left out: it is a checkpoint, of trajectory {}, off the saved grid. Name it alone to "
          "measure it",
          field.path, number);
      continue;
    }
    StoredField& chosen = fields.try_emplace(number, field).first->second;
    if (chosen.path != field.path && !hold_one_field(chosen.header, field.header)) {
      throw InputError(
          fmt::format("{} and {} differ but are both of trajectory {}: give each its own --output",
                      chosen.path, field.path, number));
    }
    if (field.header.storage.precision > chosen.header.storage.precision) chosen = field;
  }
  if (fields.empty()) throw InputError("no configuration is left to measure");
  return fields;
}

void warn_of_other_sea_quarks(const Input& input, const StoredFields& fields) {
  if (input.quarks.empty()) return;
  std::map<std::string, std::string> by_input;  // thousands of files share a few inputs
  std::map<std::string, std::vector<std::string>> files;
  for (const auto& [number, field] : fields) {
    const Labels& labels = field.header.labels;
    if (labels.provenance && !by_input.contains(labels.provenance->input))
      by_input[labels.provenance->input] = other_sea_quarks(input, labels.provenance->input);
    const std::string stated =
        labels.provenance ? by_input[labels.provenance->input] : other_stated_quark(input, labels.xlf_info);
    if (!stated.empty()) files[stated].push_back(field.path);
  }
  for (const auto& [stated, paths] : files) {
    log::warning("the input's sea quarks are not those of {}{}, made with {}. The monitors use the input's",
                 paths.front(), paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "",
                 stated);
  }
}

}  // namespace trefoil
