// Copies a configuration into another format or precision, in one process, with two time slices in memory.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/inspection.h"

namespace trefoil {

struct Conversion {
  Format format = Format::ildg;                    // any but MILC's
  std::optional<int> precision{};                  // by default the source's, if the format has it
  std::optional<std::string> logical_file_name{};  // by default the source's
  std::optional<Extents> size{};                   // for a source that does not state its own
};

// Verifies the source, and what it has written before that gets its name. The links are copied as they are,
// and not projected to SU(3). An existing `target` is an InputError. Returns what it found in the new file,
// with the warnings about the source.
Inspection convert_configuration(const std::filesystem::path& source, const std::filesystem::path& target,
                                 const Conversion& conversion);

}  // namespace trefoil
