// The differences between two inputs.
#include <fmt/ranges.h>

#include <algorithm>

#include "config/action.h"
#include "config/input.h"
#include "config/keys.h"
#include "keys/yaml.h"

namespace trefoil {
namespace {

using config::Node;

struct Difference {
  std::string path;
  std::string line;
};

bool is_list_of_mappings(const Node& node) {
  return node.kind == Node::Kind::list && !node.children.empty() &&
         node.children[0].kind == Node::Kind::mapping;
}

// A null pointer stands for a key that is not written.
void compare_nodes(const Node* a, const Node* b, std::vector<Difference>& found) {
  if (a && b && a->kind == Node::Kind::mapping && b->kind == Node::Kind::mapping) {
    for (const Node& child : a->children) compare_nodes(&child, b->find(child.key), found);
    for (const Node& child : b->children) {
      if (a->find(child.key) == nullptr) compare_nodes(nullptr, &child, found);
    }
  } else if (a && b && is_list_of_mappings(*a) && is_list_of_mappings(*b)) {
    for (std::size_t i = 0; i < std::max(a->children.size(), b->children.size()); ++i) {
      const auto element = [i](const Node* list) {
        return i < list->children.size() ? &list->children[i] : nullptr;
      };
      compare_nodes(element(a), element(b), found);
    }
  } else {
    const auto text = [](const Node* node) { return node ? config::yaml_line(*node) : "(not given)"; };
    const std::string path = a ? a->path : b ? b->path : "";
    if (text(a) != text(b)) found.push_back({path, fmt::format("{}: {} -> {}", path, text(a), text(b))});
  }
}

bool defines_chain(const std::string& path) {
  constexpr std::array keys{"lattice.size",        "lattice.theta",    "run.seed",
                            "run.generator",       "run.ranlux_level", "run.ranlux_grid",
                            "run.first_trajectory"};
  return std::find(keys.begin(), keys.end(), path) != keys.end() ||
         (path.starts_with("action.gauge.") && path != "action.gauge.level");
}

bool is_quark_parameter(const std::string& path) {
  return path == "action.kappa" || path == "action.csw" ||
         (path.starts_with("action.quarks.") && std::count(path.begin(), path.end(), '.') <= 3);
}

// Without a correction a rational approximation is part of the physics.
void compare_rationals(const HmcSpec& before, const HmcSpec& after, InputChanges& changes) {
  constexpr double largest_error = 1e-4;
  const std::array sides{config::uncorrected_rationals(before), config::uncorrected_rationals(after)};
  std::array<std::vector<std::string>, 2> changed;
  double error = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const auto& [words, delta] : sides[side]) {
      if (sides[1 - side].contains(words)) continue;
      changed[side].push_back(words);
      error = std::max(error, delta);
    }
  }
  if (changed[0] == changed[1]) return;
  const auto text = [](const std::vector<std::string>& words) {
    return words.empty() ? "none" : fmt::format("{}", fmt::join(words, ", "));
  };
  (error > largest_error ? changes.refused : changes.warnings)
      .push_back(fmt::format("action.quarks: the rational approximation without a correction: {} -> {}. That "
                             "changes the action by up to {:.1e} of itself; a chain bears {:g}",
                             text(changed[0]), text(changed[1]), error, largest_error));
}

}  // namespace

InputChanges input_changes(const Input& before, const Input& after) {
  std::array trees{config::write_tree(before), config::write_tree(after)};
  for (Node& tree : trees) config::label(tree);
  std::vector<Difference> differences;
  compare_nodes(&trees.front(), &trees.back(), differences);

  // A quark that only splits a determinant cancels from the weight, and may change like any other shift.
  const std::string old_content = config::quark_content(before.hmc);
  const std::string new_content = config::quark_content(after.hmc);
  bool is_explained = old_content == new_content;
  InputChanges changes;
  for (const auto& [path, line] : differences) {
    const bool changes_quarks = old_content != new_content && is_quark_parameter(path);
    is_explained |= changes_quarks;
    (changes_quarks || defines_chain(path) ? changes.refused : changes.recorded).push_back(line);
  }
  if (!is_explained)
    changes.refused.push_back(fmt::format("action.monomials: {} -> {}", old_content, new_content));
  if (old_content == new_content) compare_rationals(before.hmc, after.hmc, changes);
  return changes;
}

}  // namespace trefoil
