// Checks a configuration of any size in one process, on the host, with two time slices in memory.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "io/header.h"

namespace trefoil {

// Of the links as stored.
struct Inspection {
  FieldHeader header;  // with the warnings about the links too
  Checksum checksum;
  double plaquette = 0;
  double link_trace = 0;  // the mean of Re tr U / 3
  double distance_from_su3 = 0;
};

// Gets the links of time slice t, and those of the slice before it. Slice 0 comes last.
using SliceVisitor =
    std::function<void(int t, std::span<const double> before, std::span<const double> slice)>;

// Throws an IoError with the cause if the file is damaged. `size` serves a file that does not state its own.
Inspection inspect_configuration(const std::filesystem::path& path, const std::optional<Extents>& size = {},
                                 const SliceVisitor& visit = {});

// The POSIX cksum of the stored links, which is the checksum of an ILDG catalogue.
std::uint32_t payload_cksum(const std::filesystem::path& path, const FieldHeader& header);

}  // namespace trefoil
