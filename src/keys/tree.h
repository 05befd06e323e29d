// An input as a tree of text, in which every node knows where it was written.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil::config {

constexpr std::size_t max_depth = 16;

struct Node {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::empty;
  std::string text{};
  bool quoted = false;  // is written in quotes
  std::vector<Node> children{};
  std::string key{};     // in the parent mapping
  std::string origin{};  // "run.yaml:12" or "--set run.seed=1"
  std::string path{};    // "action.monomials.2.rho"

  const Node* find(std::string_view name) const;
};

inline Node scalar_node(std::string text) { return {.kind = Node::Kind::scalar, .text = std::move(text)}; }

// Fills in the paths, and gives a node without an origin that of its parent.
void label(Node& root);

// Applies KEY=VALUE. Elements of a list go by position or by name; the value null removes one, or a key.
void apply_override(Node& root, const std::string& assignment);

// Throw an InputError with origin and path. The second blames the last node on `path` that exists.
[[noreturn]] void refuse(const Node& node, std::string_view reason);
[[noreturn]] void refuse(const Node& root, std::string_view path, std::string_view reason);

}  // namespace trefoil::config
