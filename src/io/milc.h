// MILC's own format, of its versions 5 to 7: a header of 96 bytes, then 32-bit links in ILDG's order. All is
// in the byte order of the machine that wrote it.
#pragma once

#include <string_view>

#include "io/file.h"
#include "io/header.h"

namespace trefoil {

bool starts_as_milc(std::string_view start);
FieldHeader read_milc_header(const File& file);

}  // namespace trefoil
