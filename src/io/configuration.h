// Gauge configurations on disk. `links` is this rank's block in host memory, in the order of the file.
// Every function is collective, and fails on all ranks alike.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "io/ildg.h"
#include "io/io_group.h"

namespace trefoil {

FieldHeader read_header(const IoGroup& group, const std::filesystem::path& path,
                        const std::optional<Extents>& size = {});
FieldHeader read_ildg_header(const IoGroup& group, const std::filesystem::path& path);

// Reads the links as stored, in any format, and verifies their checksum and unitarity; verify_plaquette is
// left to the caller. The file must have the size of the lattice or, with `tile`, a size that divides it.
FieldHeader read_configuration(const IoGroup& group, const std::filesystem::path& path,
                               const Partition& partition, std::span<double> links, bool tile = false);

// Writes under a temporary name, syncs, reads back, and renames. The first rank calls `before_rename` once
// the new file is known to be good.
void write_configuration(const IoGroup& group, const std::filesystem::path& path, const Partition& partition,
                         std::span<const double> links, int precision, const Labels& labels,
                         const std::function<void()>& before_rename = {});

// Whether the file is sound and stores these links, in whichever precision.
bool stores_links(const IoGroup& group, const std::filesystem::path& path, const Partition& partition,
                  std::span<const double> links);

}  // namespace trefoil
