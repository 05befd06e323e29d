// Descriptions of the input, made from the declarations that the parser uses.
#pragma once

#include <string>

namespace trefoil {

// For editors; kept as configs/input.schema.json.
std::string input_json_schema();

// Markdown; kept as docs/keys.md.
std::string input_key_reference();

}  // namespace trefoil
