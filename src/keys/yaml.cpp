#include "keys/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>

#include "base/errors.h"
#include "keys/text.h"

namespace trefoil::config {
namespace {

constexpr std::size_t max_nodes = 10000;  // with the aliases expanded
constexpr std::size_t max_scalar_bytes = 4096;
constexpr std::size_t max_key_bytes = 100;

// Builds from the parser's events, because yaml-cpp's own tree hides repeated keys and lets aliases multiply.
class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string source, LineNumbers lines) : source_(std::move(source)), lines_(lines) {
    root_.origin = source_;
  }

  Node take() { return std::move(root_); }

  std::string origin(const YAML::Mark& mark) const {
    return lines_ == LineNumbers::given && !mark.is_null() ? fmt::format("{}:{}", source_, mark.line + 1)
                                                           : source_;
  }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    close(start(Node::Kind::empty, mark, "?"), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = start(Node::Kind::scalar, mark, tag);
    if (value.size() > max_scalar_bytes) {
      refuse(node, fmt::format("a value is longer than the limit of {} bytes", max_scalar_bytes));
    }
    node.text = value;
    close(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const Node alias{.origin = origin(mark)};
    const auto target = anchors_.find(anchor);
    if (target == anchors_.end()) refuse(alias, "an alias stands inside its own anchor");
    count(target->second, open_.size(), alias);
    Node copy = target->second;
    copy.origin = alias.origin;
    close(std::move(copy), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({start(Node::Kind::list, mark, tag), anchor, std::nullopt});
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({start(Node::Kind::mapping, mark, tag), anchor, std::nullopt});
  }

  void OnSequenceEnd() override { close_collection(); }
  void OnMapEnd() override { close_collection(); }

 private:
  struct Collection {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;  // waits for its value
  };

  Node start(Node::Kind kind, const YAML::Mark& mark, const std::string& tag) {
    Node node{.kind = kind, .origin = origin(mark)};
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      refuse(node, fmt::format("the tag {} has no meaning here", shown(tag)));
    }
    count(node, open_.size(), node);
    return node;
  }

  void count(const Node& node, std::size_t depth, const Node& blamed) {
    if (depth >= max_depth)
      refuse(blamed, fmt::format("the nesting is deeper than the limit of {}", max_depth));
    if (++nodes_ > max_nodes) {
      refuse(blamed, fmt::format("the input has more than the limit of {} keys and values", max_nodes));
    }
    for (const Node& child : node.children) count(child, depth + 1, blamed);
  }

  void close_collection() {
    Collection collection = std::move(open_.back());
    open_.pop_back();
    merge(collection.node);
    close(std::move(collection.node), collection.anchor);
  }

  // "<<: *other" brings in the keys that the mapping lacks.
  static void merge(Node& mapping) {
    const Node* found = mapping.find("<<");
    if (found == nullptr) return;
    const std::vector<Node> others = found->kind == Node::Kind::list ? found->children : std::vector{*found};
    std::erase_if(mapping.children, [](const Node& child) { return child.key == "<<"; });
    for (const Node& other : others) {
      if (other.kind != Node::Kind::mapping) refuse(other, "only a mapping can be merged with '<<'");
      for (const Node& child : other.children) {
        if (mapping.find(child.key) == nullptr) mapping.children.push_back(child);
      }
    }
  }

  void close(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Collection& parent = open_.back();
    if (parent.node.kind == Node::Kind::list) {
      parent.node.children.push_back(std::move(node));
    } else if (parent.key) {
      node.key = parent.key->text;
      node.origin = parent.key->origin;
      parent.key.reset();
      parent.node.children.push_back(std::move(node));
    } else {
      check_key(node, parent.node);
      parent.key = std::move(node);
    }
  }

  void check_key(Node key, const Node& mapping) const {
    if (key.kind != Node::Kind::scalar || key.text.size() > max_key_bytes) {
      refuse(key, "expected a key, a single word before a colon");
    }
    const Node* first = mapping.find(key.text);
    if (first == nullptr) return;
    for (std::size_t i = 0; i + 1 < open_.size(); ++i) {
      const Collection& outer = open_[i];
      key.path += (outer.key ? outer.key->text : std::to_string(outer.node.children.size())) + ".";
    }
    key.path += key.text;
    refuse(key, "repeated key; it is first given at " + first->origin);
  }

  std::string source_;
  LineNumbers lines_;
  Node root_;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t nodes_ = 0;
};

void emit(YAML::Emitter& out, const Node& node, int depth) {
  const auto is_mapping = [](const Node& child) { return child.kind == Node::Kind::mapping; };
  const bool is_table =
      !node.children.empty() && std::all_of(node.children.begin(), node.children.end(), is_mapping);
  const auto style = depth < 1 || (depth == 1 && is_table) ? YAML::Block : YAML::Flow;
  switch (node.kind) {
    case Node::Kind::empty:
      out << YAML::Null;
      break;
    case Node::Kind::scalar:
      if (node.quoted) out << YAML::DoubleQuoted;
      out << node.text;
      break;
    case Node::Kind::list:
      out << style << YAML::BeginSeq;
      for (const Node& child : node.children) emit(out, child, depth + 1);
      out << YAML::EndSeq;
      break;
    case Node::Kind::mapping:
      out << style << YAML::BeginMap;
      for (const Node& child : node.children)
        emit(out << YAML::Key << child.key << YAML::Value, child, depth + 1);
      out << YAML::EndMap;
      break;
  }
}

// The usual causes of a syntax error cannot be seen, and the parser's message does not name them.
std::string invisible_cause(const std::string& text) {
  std::istringstream lines(text);
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    line = line.substr(0, line.find('#'));
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start != std::string::npos && line.find('\t') < start) {
      return fmt::format("; line {} is indented with a tab, where YAML takes only spaces", number);
    }
    if (line.find("\u00a0") != std::string::npos)
      return fmt::format("; line {} has a no-break space", number);
  }
  return "";
}

// YAML lets a carriage return end a line by itself, which yaml-cpp misses. In UTF-16 a zero byte follows it.
std::string with_line_feeds(std::string text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char next = i + 1 < text.size() ? text[i + 1] : ' ';
    if (text[i] == '\r' && next != '\n' && next != '\0') text[i] = '\n';
  }
  return text;
}

}  // namespace

Node parse_yaml(std::string_view text, const std::string& source, LineNumbers lines) {
  require_short(text, source);
  std::istringstream stream(with_line_feeds(std::string(text)));
  TreeBuilder builder(source, lines);
  try {
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    TreeBuilder rest(source, lines);
    // An empty document, as after a final "---", holds nothing that could be missed.
    const bool has_second = parser.HandleNextDocument(rest);
    const Node second = rest.take();
    if (has_second && (second.kind != Node::Kind::empty || parser.HandleNextDocument(rest))) {
      refuse(second, "text follows the end of the first YAML document; check the indentation and any '---'");
    }
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}: not valid YAML: {}{}", builder.origin(error.mark), error.msg,
                                 invisible_cause(stream.str())));
  }
  return builder.take();
}

std::string yaml_document(const Node& root) {
  std::string text;
  for (const Node& section : root.children) {
    YAML::Emitter out;
    emit(out, {.kind = Node::Kind::mapping, .children = {section}}, -1);
    text += fmt::format("{}{}\n", text.empty() ? "" : "\n", out.c_str());
  }
  return text;
}

std::string yaml_line(const Node& node) {
  YAML::Emitter out;
  emit(out, node, 2);
  return out.c_str();
}

}  // namespace trefoil::config
