// Describes the kept configurations of an ensemble's chains for the ILDG's catalogue.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "archive/metadata.h"

namespace trefoil {

// Writes ensemble.xml and a conf.NNNN.xml for each conf.NNNN, the latter in a folder for each series if there
// are several. It needs nothing but those files, and writes nothing until it has verified them all.
void write_archive(const std::vector<std::string>& folders, const ArchiveMetadata& meta,
                   const std::filesystem::path& output);

}  // namespace trefoil
