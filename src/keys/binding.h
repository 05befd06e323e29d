// A binding ties a value in the input to a variable. One declaration then serves to read it, to write it, and
// to describe it in the key reference and the JSON Schema.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "keys/tree.h"

namespace trefoil::config {

struct Bounds {
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
  bool strict = false;  // excludes both ends
};

constexpr Bounds positive{.low = 0, .strict = true};

// What a binding accepts.
struct Shape {
  enum class Type { integer, real, flag, word, text, list, mapping, table, either };

  Type type = Type::text;
  Bounds bounds{};                   // of a number, or of the length of a list
  std::vector<std::string> words{};  // the choices; for text, what it stands for
  std::vector<Shape> parts{};  // the element of a list or table, the keys of a mapping, or the alternatives
  std::string inherits{};      // the section that gives a mapping its keys and their defaults

  // Of a key in a mapping.
  std::string key{};
  std::string help{};
  bool required = false;
  Node fallback{};
  std::string fallback_words{};  // where the default is no fixed value
};

// "a number above 0", "hot or cold".
std::string describe(const Shape& shape);

struct Binding {
  std::function<void(const Node&)> read;
  std::function<Node()> write;  // an empty node leaves the key out
  std::function<Shape()> shape;
};

using Condition = std::function<bool()>;

// The keys of a mapping are read in the order of their declaration, so one may depend on those before it.
struct Key {
  Key(const char* spelling, Binding binding, const char* meaning);

  Key& required();
  Key& required_if(Condition condition, const char* words);
  Key& otherwise(const char* words, std::function<void()> set = {});
  Key& only_if(Condition condition, std::string reason);
  Key& written_if(Condition condition);
  Key& read_first();

  const char* name;
  Binding value;
  const char* help;
  const char* fallback_words = nullptr;
  std::string refusal;
  std::function<void()> set_default;
  Condition is_required, applies, is_written;
  bool is_first = false;
};

[[noreturn]] void refuse_shape(const Node& node, const Shape& expected);

Binding mapping(std::vector<Key> declared);
Binding integer(int& value, int low, int high = std::numeric_limits<int>::max());
Binding integer(std::int64_t& value, std::int64_t low, std::int64_t high);
Binding integer(std::uint64_t& value);
Binding real(double& value, Bounds bounds = {});
Binding flag(bool& value);
Binding word(std::vector<std::string> words, std::function<void(std::size_t)> set,
             std::function<std::size_t()> get);

// `set` gets a scalar node, which it may refuse.
Binding text(const char* meaning, std::function<void(const Node&)> set, std::function<std::string()> get);

// Letters, digits, _ and -.
Binding plain_name(std::string& name);

// `resize` is called with the length before the elements are read. `sample` describes one.
Binding sequence(Bounds length, std::function<void(std::size_t)> resize, std::function<std::size_t()> size,
                 std::function<Binding(std::size_t)> element, std::function<Shape()> sample);

// Reads with `second` if the node is of that kind, and writes with it if `is_second`.
Binding either(Binding first, Node::Kind kind, Binding second, Condition is_second);

// Calls `after` once the value is read, to check or to complete it.
Binding then(Binding binding, std::function<void(const Node&)> after);

// A mapping that is written only where it differs from `base`, the section called `name`.
Binding inheriting(Binding binding, Binding base, const char* name);

// The word "auto" stands for no value. `bind` is called after `set(true)`, or while there is a value.
Binding or_auto(Condition has_value, std::function<void(bool)> set, std::function<Binding()> bind,
                std::function<Shape()> sample);

// Case is ignored. A value that has no word is not written.
template <class T>
Binding choice(T& value, const std::vector<std::pair<const char*, T>>& options) {
  std::vector<std::string> words;
  words.reserve(options.size());
  for (const auto& option : options) words.emplace_back(option.first);
  return word(
      words, [&value, options](std::size_t i) { value = options[i].second; },
      [&value, options] {
        std::size_t i = 0;
        while (i < options.size() && options[i].second != value) ++i;
        return i;
      });
}

// `Bind` makes the binding for one T.
template <class T, class Bind>
std::function<Shape()> sample_of(Bind bind) {
  return [bind] {
    T sample{};
    return bind(sample).shape();
  };
}

template <class T, class Bind>
Binding list(std::vector<T>& values, Bounds length, Bind bind) {
  return sequence(
      length, [&values](std::size_t n) { values.assign(n, T{}); }, [&values] { return values.size(); },
      [&values, bind](std::size_t i) { return bind(values[i]); }, sample_of<T>(bind));
}

template <class T, std::size_t n, class Bind>
Binding tuple(std::array<T, n>& values, Bind bind) {
  return sequence(
      {n, n}, [](std::size_t) {}, [] { return n; },
      [&values, bind](std::size_t i) { return bind(values[i]); }, sample_of<T>(bind));
}

template <class T, class Bind>
Binding automatic(std::optional<T>& value, Bind bind) {
  return or_auto([&value] { return value.has_value(); },
                 [&value](bool given) { value = given ? std::optional<T>(T{}) : std::nullopt; },
                 [&value, bind] { return bind(value.value()); }, sample_of<T>(bind));
}

// A value that is left out if there is none.
template <class T, class Bind>
Binding optional(std::optional<T>& value, Bind bind) {
  return {[&value, bind](const Node& node) { bind(value.emplace(T{})).read(node); },
          [&value, bind] { return value ? bind(*value).write() : Node{}; }, sample_of<T>(bind)};
}

}  // namespace trefoil::config
