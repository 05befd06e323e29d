#include "keys/tree.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.h"
#include "keys/text.h"
#include "keys/yaml.h"

namespace trefoil::config {
namespace {

// "a.b[2].c" and "a.b.2.c" both give a, b, 2, c.
std::vector<std::string> steps_of(std::string_view path) {
  std::vector<std::string> steps(1);
  for (const char c : path) {
    if (c == '.' || c == '[') {
      steps.emplace_back();
    } else if (c != ']' && c != ' ') {
      steps.back() += c;
    }
  }
  return steps;
}

// The position of the child that `step` names, or the number of children.
std::size_t position_of(const Node& parent, const std::string& step) {
  for (std::size_t i = 0; i < parent.children.size(); ++i) {
    const Node& child = parent.children[i];
    if (parent.kind == Node::Kind::mapping) {
      if (child.key == step) return i;
    } else if (const Node* name = child.find("name");
               step == std::to_string(i) || (name && name->text == step)) {
      return i;
    }
  }
  return parent.children.size();
}

std::size_t position_or_new(Node& parent, const std::string& step, const std::string& origin) {
  if (parent.kind == Node::Kind::empty || parent.kind == Node::Kind::scalar) {
    parent = {.kind = Node::Kind::mapping, .key = parent.key, .origin = origin};
  }
  const std::size_t position = position_of(parent, step);
  if (position < parent.children.size()) return position;
  if (parent.kind == Node::Kind::list && step != std::to_string(position)) {
    throw InputError(fmt::format("{}: '{}' is a list of {} elements, numbered from 0; {} is none of them",
                                 origin, parent.key, position, shown(step)));
  }
  parent.children.push_back({.key = step, .origin = origin});
  return position;
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto child = std::ranges::find(children, name, &Node::key);
  return kind == Kind::mapping && child != children.end() ? &*child : nullptr;
}

void label(Node& root) {
  for (std::size_t i = 0; i < root.children.size(); ++i) {
    Node& child = root.children[i];
    const std::string step = root.kind == Node::Kind::list ? std::to_string(i) : child.key;
    child.path = root.path.empty() ? step : root.path + "." + step;
    if (child.origin.empty()) child.origin = root.origin;
    label(child);
  }
}

void apply_override(Node& root, const std::string& assignment) {
  const std::string origin = "--set " + assignment.substr(0, 200);
  const std::string_view text = assignment;
  const std::size_t equals = assignment.find('=');
  const std::vector<std::string> steps = steps_of(text.substr(0, equals));
  if (equals == std::string::npos || assignment.find_first_not_of(" \t", equals + 1) == std::string::npos ||
      steps.size() > max_depth || !std::all_of(steps.begin(), steps.end(), is_name)) {
    throw InputError(origin + ": expected KEY=VALUE with a dotted path, such as run.trajectories=100");
  }
  Node value = parse_yaml(text.substr(equals + 1), origin, LineNumbers::omitted);

  Node* parent = &root;
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    const std::size_t position = position_or_new(*parent, steps[i], origin);
    parent = &parent->children[position];
  }
  const bool existed = position_of(*parent, steps.back()) < parent->children.size();
  const std::size_t position = position_or_new(*parent, steps.back(), origin);
  if (value.kind == Node::Kind::empty) {
    if (!existed) throw InputError(origin + ": the input has no such key to remove");
    parent->children.erase(parent->children.begin() + static_cast<std::ptrdiff_t>(position));
  } else {
    value.key = steps.back();
    parent->children[position] = std::move(value);
  }
}

void refuse(const Node& node, std::string_view reason) {
  throw InputError(fmt::format("{}: {}{}{}", node.origin, node.path, node.path.empty() ? "" : ": ", reason));
}

void refuse(const Node& root, std::string_view path, std::string_view reason) {
  const Node* node = &root;
  for (const std::string& step : steps_of(path)) {
    const std::size_t position = position_of(*node, step);
    if (position == node->children.size()) break;
    node = &node->children[position];
  }
  refuse({.origin = node->origin, .path = std::string(path)}, reason);
}

}  // namespace trefoil::config
