// Reads a part of a configuration in any format, in one process.
#pragma once

#include <span>

#include "io/file.h"
#include "io/header.h"

namespace trefoil {

// The links of the partition's block. A stored field that is smaller than the lattice is repeated. Returns
// the checksum of the sites that it has read.
Checksum read_block(const File& file, const FieldHeader& header, const Partition& partition,
                    std::span<double> links);

}  // namespace trefoil
