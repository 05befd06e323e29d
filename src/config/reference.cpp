#include "config/reference.h"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "config/keys.h"
#include "keys/yaml.h"

namespace trefoil {
namespace {

using config::Shape;
using Json = nlohmann::ordered_json;

Shape input_shape() {
  Input defaults;
  return config::input_keys(defaults, {}).shape();
}

Json json_number(double value) { return value == std::floor(value) ? Json(std::lround(value)) : Json(value); }

Json json_value(const config::Node& node) {
  if (node.kind == config::Node::Kind::scalar) {
    return Json::accept(node.text) ? Json::parse(node.text) : Json(node.text);
  }
  Json value = node.kind == config::Node::Kind::list ? Json::array() : Json::object();
  for (const config::Node& child : node.children) {
    (value.is_array() ? value.emplace_back() : value[child.key]) = json_value(child);
  }
  return value;
}

Json number_schema(const Shape& shape) {
  Json schema{{"type", shape.type == Shape::Type::integer ? "integer" : "number"}};
  const config::Bounds& b = shape.bounds;
  if (std::isfinite(b.low)) schema[b.strict ? "exclusiveMinimum" : "minimum"] = json_number(b.low);
  if (b.high < 1e18) schema[b.strict ? "exclusiveMaximum" : "maximum"] = json_number(b.high);
  return schema;
}

Json word_schema(const Shape& shape) {
  Json schema;
  for (const std::string& word : shape.words) schema["enum"].push_back(json_value(config::scalar_node(word)));
  return schema;
}

Json schema_of(const Shape& shape, bool has_defaults);

Json mapping_schema(const Shape& shape, bool has_defaults) {
  Json schema{{"type", "object"}, {"additionalProperties", false}};
  for (const Shape& key : shape.parts) {
    Json property{{"description", key.help}};
    if (has_defaults && key.fallback.kind != config::Node::Kind::empty)
      property["default"] = json_value(key.fallback);
    property.update(schema_of(key, has_defaults));
    schema["properties"][key.key] = property;
  }
  for (const Shape& key : shape.parts) {
    if (key.required) schema["required"].push_back(key.key);
  }
  return schema;
}

Json schema_of(const Shape& shape, bool has_defaults) {
  switch (shape.type) {
    case Shape::Type::integer:
    case Shape::Type::real:
      return number_schema(shape);
    case Shape::Type::flag:
      return {{"type", "boolean"}};
    case Shape::Type::word:
      return word_schema(shape);
    case Shape::Type::text:
      return {{"type", "string"}};
    case Shape::Type::list:
      return {{"type", "array"},
              {"minItems", json_number(shape.bounds.low)},
              {"maxItems", json_number(shape.bounds.high)},
              {"items", schema_of(shape.parts[0], has_defaults)}};
    case Shape::Type::mapping:
      return mapping_schema(shape, has_defaults && shape.inherits.empty());
    case Shape::Type::table:
      return {{"type", "object"}, {"additionalProperties", schema_of(shape.parts[0], has_defaults)}};
    case Shape::Type::either:
      return {{"anyOf", {schema_of(shape.parts[0], has_defaults), schema_of(shape.parts[1], has_defaults)}}};
  }
  return {};
}

// A mapping's keys have rows of their own.
std::string value_column(Shape shape) {
  if (!shape.inherits.empty()) return fmt::format("the keys of `{}`, but for `multigrid`", shape.inherits);
  const auto shorten = [](Shape& part, const auto& recurse) -> void {
    if (part.type == Shape::Type::mapping) part = {.words = {"a mapping"}};
    for (Shape& inner : part.parts) recurse(inner, recurse);
  };
  shorten(shape, shorten);
  return describe(shape);
}

std::string default_column(const Shape& key) {
  if (key.required) return "required";
  if (key.fallback.kind == config::Node::Kind::empty) return key.fallback_words;
  return "`" + config::yaml_line(key.fallback) + "`";
}

void add_rows(const Shape& shape, const std::string& prefix, std::string& page) {
  if (shape.type == Shape::Type::list) return add_rows(shape.parts[0], prefix + "N.", page);
  if (shape.type == Shape::Type::table) return add_rows(shape.parts[0], prefix + "NAME.", page);
  if (!shape.inherits.empty()) return;
  for (const Shape& part : shape.parts) {
    if (shape.type == Shape::Type::either) {
      // A list of what the first form takes has the same keys.
      const bool repeats =
          part.type == Shape::Type::list && describe(part.parts[0]) == describe(shape.parts[0]);
      if (!repeats) add_rows(part, prefix, page);
      continue;
    }
    page += fmt::format("| `{}{}` | {} | {} | {} |\n", prefix, part.key, value_column(part),
                        default_column(part), part.help);
    add_rows(part, prefix + part.key + ".", page);
  }
}

}  // namespace

std::string input_json_schema() {
  Json schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "trefoil input"}};
  schema.update(schema_of(input_shape(), true));
  return schema.dump(1) + "\n";
}

std::string input_key_reference() {
  std::string page =
      "# Input keys\n\n"
      "Every key of the input; [input.md](input.md) is the guide. `N` stands for a position in a list, from "
      "0, and\n"
      "`NAME` for a name of your choice. A key is required only if the mapping that holds it is given.\n\n"
      "This page is made from the parser's declarations in `src/config`, by `trefoil schema --markdown`.\n";
  for (const Shape& section : input_shape().parts) {
    page +=
        fmt::format("\n## `{}`\n\n{}{}\n", section.key, section.help, section.required ? " Required." : "");
    if (section.parts.empty()) continue;
    page += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n";
    add_rows(section, "", page);
  }
  return page;
}

}  // namespace trefoil
