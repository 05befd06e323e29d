// NERSC's format: lines "KEY = VALUE" between BEGIN_HEADER and END_HEADER, then the links in ILDG's order.
#pragma once

#include <string>
#include <string_view>

#include "io/file.h"
#include "io/header.h"

namespace trefoil {

bool starts_as_nersc(std::string_view start);
FieldHeader read_nersc_header(const File& file);

// For three big-endian rows. Its length depends neither on the checksum, the plaquette nor the link trace.
std::string nersc_header(const FieldHeader& header, double link_trace);

}  // namespace trefoil
