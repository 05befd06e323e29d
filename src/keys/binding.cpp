#include "keys/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <memory>

#include "base/errors.h"
#include "keys/text.h"
#include "keys/yaml.h"

namespace trefoil::config {
namespace {

using Keys = std::vector<Key>;

bool within(double value, const Bounds& b) {
  return b.strict ? value > b.low && value < b.high : value >= b.low && value <= b.high;
}

// Upper bounds that only reflect the width of a variable go unsaid.
std::string bounds_text(const Bounds& b) {
  if (std::isinf(b.low)) return "";
  if (b.high >= 1e9)
    return fmt::format(b.strict ? fmt::runtime(" above {}") : fmt::runtime(" from {}"), b.low);
  return b.strict ? fmt::format(" between {} and {}", b.low, b.high)
                  : fmt::format(" from {} to {}", b.low, b.high);
}

const std::string& scalar_text(const Node& node, const Shape& shape) {
  if (node.kind != Node::Kind::scalar) refuse_shape(node, shape);
  return node.text;
}

// 1e3 and 12.0 are whole numbers too.
std::uint64_t read_whole(const Node& node, const Shape& shape, std::uint64_t low, std::uint64_t high) {
  const std::string& digits = scalar_text(node, shape);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size()) {
    const std::optional<double> number = to_real(digits);
    if (!number || *number < 0 || *number != std::floor(*number)) refuse_shape(node, shape);
    if (*number >= 0x1p53) refuse(node, shown(digits) + " is too large");
    value = static_cast<std::uint64_t>(*number);
  }
  if (value < low) refuse_shape(node, shape);
  if (value > high) refuse(node, fmt::format("{} is above the limit of {}", value, high));
  return value;
}

template <class T>
Binding whole(T& value, T low, T high) {
  const Shape shape{.type = Shape::Type::integer,
                    .bounds = {static_cast<double>(low), static_cast<double>(high)}};
  return {[=, &value](const Node& node) { value = static_cast<T>(read_whole(node, shape, low, high)); },
          [&value] { return scalar_node(std::to_string(value)); }, [shape] { return Shape(shape); }};
}

void refuse_unknown(const Keys& keys, const Node& node) {
  std::vector<std::string> names;
  for (const Key& key : keys) names.emplace_back(key.name);
  for (const Node& child : node.children) {
    if (std::find(names.begin(), names.end(), child.key) != names.end()) continue;
    const bool lacks_space = child.key.find(':') != std::string::npos;
    const bool follows_comma = child.kind == Node::Kind::empty && to_real(child.key);
    const std::string advice = lacks_space     ? "a colon needs a space after it"
                               : follows_comma ? "numbers take a decimal point, and no commas"
                                               : fmt::format("did you mean '{}'?", nearest(child.key, names));
    refuse({.origin = child.origin, .path = is_name(child.key) ? child.path : node.path},
           fmt::format("unknown key {}; {} (valid here: {})", shown(child.key), advice, alternatives(names)));
  }
}

void read_key(const Key& key, const Node& parent) {
  const bool applies = !key.applies || key.applies();
  if (const Node* child = parent.find(key.name)) {
    if (!applies) refuse(*child, key.refusal);
    key.value.read(*child);
  } else if (applies && key.is_required && key.is_required()) {
    refuse(parent,
           fmt::format("the key '{}' is missing; it takes {}", key.name, describe(key.value.shape())));
  } else if (key.set_default) {
    key.set_default();
  }
}

Node write_keys(const Keys& keys) {
  Node node{.kind = Node::Kind::mapping};
  for (const Key& key : keys) {
    if ((key.applies && !key.applies()) || (key.is_written && !key.is_written())) continue;
    Node child = key.value.write();
    child.key = key.name;
    if (child.kind != Node::Kind::empty) node.children.push_back(std::move(child));
  }
  return node;
}

Shape shape_of_keys(const Keys& keys) {
  Shape shape{.type = Shape::Type::mapping};
  for (const Key& key : keys) {
    Shape& part = shape.parts.emplace_back(key.value.shape());
    part.key = key.name;
    part.help = key.help;
    if (key.fallback_words != nullptr) {
      part.fallback_words = key.fallback_words;
    } else if (key.is_required) {
      part.required = true;
    } else if (part.type != Shape::Type::mapping) {
      part.fallback = key.value.write();
    }
  }
  return shape;
}

Node without(Node node, const Node& base) {
  if (node.kind != Node::Kind::mapping) return yaml_line(node) == yaml_line(base) ? Node{} : node;
  for (Node& child : node.children) {
    if (const Node* inherited = base.find(child.key)) child = without(std::move(child), *inherited);
  }
  std::erase_if(node.children, [](const Node& child) { return child.kind == Node::Kind::empty; });
  return node.children.empty() ? Node{} : node;
}

// Adds the other form that a scalar could have taken to its refusal.
void read_or_advise(const Binding& binding, const Node& node, const std::function<Shape()>& other) {
  try {
    binding.read(node);
  } catch (const InputError& error) {
    if (node.kind != Node::Kind::scalar) throw;
    throw InputError(fmt::format("{} (the key also takes {})", error.what(), describe(other())));
  }
}

}  // namespace

std::string describe(const Shape& shape) {
  std::vector<std::string> parts;
  for (const Shape& part : shape.parts)
    parts.push_back(shape.type == Shape::Type::mapping ? part.key : describe(part));
  const Bounds& b = shape.bounds;
  switch (shape.type) {
    case Shape::Type::integer:
      return "a whole number" + bounds_text(b);
    case Shape::Type::real:
      return "a finite number" + bounds_text(b);
    case Shape::Type::flag:
      return "true or false";
    case Shape::Type::word:
    case Shape::Type::text:
      return alternatives(shape.words);
    case Shape::Type::list:
      return fmt::format("a list of {}{}, each {}", b.low == b.high ? "" : fmt::format("{} to ", b.low),
                         b.high, parts[0]);
    case Shape::Type::mapping:
      return "a mapping with " + alternatives(parts);
    case Shape::Type::table:
      return "a mapping from names, each to " + parts[0];
    case Shape::Type::either:
      return parts[0] + ", or " + parts[1];
  }
  return "";
}

void refuse_shape(const Node& node, const Shape& expected) {
  const std::string found = node.kind == Node::Kind::empty    ? "no value"
                            : node.kind == Node::Kind::scalar ? shown(node.text)
                            : node.kind == Node::Kind::list
                                ? fmt::format("a list of {}", node.children.size())
                                : "a mapping";
  std::string reason = fmt::format("expected {}, but found {}", describe(expected), found);
  if (expected.type == Shape::Type::word && node.kind == Node::Kind::scalar && expected.words.size() > 1) {
    reason += fmt::format("; did you mean '{}'?", nearest(node.text, expected.words));
  }
  refuse(node, reason);
}

Key::Key(const char* spelling, Binding binding, const char* meaning)
    : name(spelling), value(std::move(binding)), help(meaning) {}

Key& Key::required() {
  is_required = [] { return true; };
  return *this;
}

Key& Key::required_if(Condition condition, const char* words) {
  is_required = std::move(condition);
  fallback_words = words;
  return *this;
}

Key& Key::otherwise(const char* words, std::function<void()> set) {
  fallback_words = words;
  set_default = std::move(set);
  return *this;
}

Key& Key::only_if(Condition condition, std::string reason) {
  applies = std::move(condition);
  refusal = std::move(reason);
  return *this;
}

Key& Key::written_if(Condition condition) {
  is_written = std::move(condition);
  return *this;
}

Key& Key::read_first() {
  is_first = true;
  return *this;
}

Binding mapping(std::vector<Key> declared) {
  const auto keys = std::make_shared<const Keys>(std::move(declared));
  const auto read = [keys](const Node& node) {
    if (node.kind != Node::Kind::mapping && node.kind != Node::Kind::empty)
      refuse_shape(node, shape_of_keys(*keys));
    refuse_unknown(*keys, node);
    for (const bool first : {true, false}) {
      for (const Key& key : *keys) {
        if (key.is_first == first) read_key(key, node);
      }
    }
  };
  return {read, [keys] { return write_keys(*keys); }, [keys] { return shape_of_keys(*keys); }};
}

Binding integer(int& value, int low, int high) { return whole(value, low, high); }
Binding integer(std::int64_t& value, std::int64_t low, std::int64_t high) { return whole(value, low, high); }
Binding integer(std::uint64_t& value) {
  return whole(value, std::uint64_t{0}, std::numeric_limits<std::uint64_t>::max());
}

Binding real(double& value, Bounds bounds) {
  const auto shape = [bounds] { return Shape{.type = Shape::Type::real, .bounds = bounds}; };
  const auto read = [=, &value](const Node& node) {
    const std::optional<double> number = to_real(scalar_text(node, shape()));
    if (!number || !within(*number, bounds)) refuse_shape(node, shape());
    value = *number;
  };
  return {read, [&value] { return scalar_node(real_text(value)); }, shape};
}

Binding flag(bool& value) {
  const auto shape = [] { return Shape{.type = Shape::Type::flag}; };
  const auto read = [shape, &value](const Node& node) {
    const auto is = [&](const char* spelling) { return same_word(scalar_text(node, shape()), spelling); };
    value = is("true") || is("yes") || is("on");
    if (!value && !is("false") && !is("no") && !is("off")) refuse_shape(node, shape());
  };
  return {read, [&value] { return scalar_node(value ? "true" : "false"); }, shape};
}

Binding word(std::vector<std::string> words, std::function<void(std::size_t)> set,
             std::function<std::size_t()> get) {
  const auto shape =
      std::make_shared<const Shape>(Shape{.type = Shape::Type::word, .words = std::move(words)});
  const auto read = [shape, set = std::move(set)](const Node& node) {
    for (std::size_t i = 0; i < shape->words.size(); ++i) {
      if (same_word(scalar_text(node, *shape), shape->words[i])) return set(i);
    }
    refuse_shape(node, *shape);
  };
  const auto write = [shape, get = std::move(get)] {
    return get() < shape->words.size() ? scalar_node(shape->words[get()]) : Node{};
  };
  return {read, write, [shape] { return *shape; }};
}

Binding text(const char* meaning, std::function<void(const Node&)> set, std::function<std::string()> get) {
  const auto shape = [meaning] { return Shape{.type = Shape::Type::text, .words = {meaning}}; };
  const auto read = [shape, set = std::move(set)](const Node& node) {
    const std::string value = scalar_text(node, shape());
    // Any other byte may be part of a path, which a checkpoint must be able to hand to the next job.
    if (value.empty() || value.find('\0') != std::string::npos) refuse_shape(node, shape());
    set(node);
  };
  const auto write = [get = std::move(get)] {
    Node node = scalar_node(get());
    node.quoted = !is_name(node.text) || std::isalpha(static_cast<unsigned char>(node.text[0])) == 0;
    return node;
  };
  return {read, write, shape};
}

Binding plain_name(std::string& name) {
  const auto set = [&name](const Node& node) {
    if (!is_name(node.text)) refuse_shape(node, {.words = {name_form}});
    name = node.text;
  };
  return text(name_form, set, [&name] { return name; });
}

Binding sequence(Bounds length, std::function<void(std::size_t)> resize, std::function<std::size_t()> size,
                 std::function<Binding(std::size_t)> element, std::function<Shape()> sample) {
  const auto shape = [length, sample = std::move(sample)] {
    return Shape{.type = Shape::Type::list, .bounds = length, .parts = {sample()}};
  };
  const auto read = [=, resize = std::move(resize)](const Node& node) {
    const bool is_list = node.kind == Node::Kind::list || node.kind == Node::Kind::empty;
    if (!is_list || !within(static_cast<double>(node.children.size()), length)) refuse_shape(node, shape());
    resize(node.children.size());
    for (std::size_t i = 0; i < node.children.size(); ++i) element(i).read(node.children[i]);
  };
  const auto write = [size = std::move(size), element = std::move(element)] {
    Node node{.kind = Node::Kind::list};
    for (std::size_t i = 0; i < size(); ++i) node.children.push_back(element(i).write());
    return node;
  };
  return {read, write, shape};
}

Binding either(Binding first, Node::Kind kind, Binding second, Condition is_second) {
  const auto forms =
      std::make_shared<const std::array<Binding, 2>>(std::array{std::move(first), std::move(second)});
  const auto read = [forms, kind](const Node& node) {
    if (node.kind == kind) return (*forms)[1].read(node);
    read_or_advise((*forms)[0], node, (*forms)[1].shape);
  };
  return {read, [forms, is_second = std::move(is_second)] { return (*forms)[is_second() ? 1 : 0].write(); },
          [forms] {
            return Shape{.type = Shape::Type::either, .parts = {(*forms)[0].shape(), (*forms)[1].shape()}};
          }};
}

Binding then(Binding binding, std::function<void(const Node&)> after) {
  binding.read = [read = std::move(binding.read), after = std::move(after)](const Node& node) {
    read(node);
    after(node);
  };
  return binding;
}

Binding inheriting(Binding binding, Binding base, const char* name) {
  binding.write = [write = std::move(binding.write), inherited = std::move(base.write)] {
    return without(write(), inherited());
  };
  binding.shape = [shape = std::move(binding.shape), name] {
    Shape result = shape();
    result.inherits = name;
    return result;
  };
  return binding;
}

Binding or_auto(Condition has_value, std::function<void(bool)> set, std::function<Binding()> bind,
                std::function<Shape()> sample) {
  const auto word_shape = [] { return Shape{.type = Shape::Type::word, .words = {"auto"}}; };
  const auto read = [bind, word_shape, set = std::move(set)](const Node& node) {
    const bool given = !same_word(node.text, "auto");
    set(given);
    if (given) read_or_advise(bind(), node, word_shape);
  };
  return {read,
          [has_value = std::move(has_value), bind = std::move(bind)] {
            return has_value() ? bind().write() : scalar_node("auto");
          },
          [word_shape, sample = std::move(sample)] {
            return Shape{.type = Shape::Type::either, .parts = {word_shape(), sample()}};
          }};
}

}  // namespace trefoil::config
