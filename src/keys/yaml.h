// Between YAML text and the tree.
#pragma once

#include <string>
#include <string_view>

#include "keys/tree.h"

namespace trefoil::config {

enum class LineNumbers { given, omitted };

// Expands anchors and merge keys. Refuses a repeated key, a second document, and what is past the limits.
Node parse_yaml(std::string_view text, const std::string& source, LineNumbers lines = LineNumbers::given);

// A document, with a line for each key of a section and for each quark, monomial and level.
std::string yaml_document(const Node& root);

std::string yaml_line(const Node& node);

}  // namespace trefoil::config
