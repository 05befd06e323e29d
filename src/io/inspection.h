// Checks a configuration of any size in one process, on the host, with three time slices in memory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "io/ildg.h"

namespace trefoil {

// Of the links as stored.
struct Inspection {
  IldgHeader header;
  Checksum checksum;
  double plaquette = 0;
  double distance_from_su3 = 0;
};

// Throws an IoError with the cause if the file is damaged.
Inspection inspect_configuration(const std::filesystem::path& path);

// The POSIX cksum of the links, which is the checksum of an ILDG catalogue.
std::uint32_t payload_cksum(const std::filesystem::path& path, const IldgHeader& header);

}  // namespace trefoil
