// The LIME records around the links of a configuration: ours, tmLQCD's, QIO's and Grid's.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "io/header.h"

namespace trefoil {

// As read_header, for a file that must be in LIME.
FieldHeader read_ildg_header(const std::filesystem::path& path, const std::optional<Extents>& size = {});

// The bytes of a file before and after its links.
std::string ildg_prologue(const Extents& size, const Storage& storage, const Labels& labels);
std::string ildg_epilogue(const Checksum& checksum, const Labels& labels);

// For a field that has no xlf-info. Its length does not depend on the plaquette.
std::string short_xlf_info(const Origin& origin, double plaquette);

// The bytes of the text records in which other programs describe a field, and not how it is stored.
std::string descriptive_records(const std::filesystem::path& path);

}  // namespace trefoil
