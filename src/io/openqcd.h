// The format that openQCD exports. All is little-endian: the extents t, x, y, z; the mean of Re tr of the
// plaquettes; and for each odd site, with t slowest and z fastest, the eight 64-bit links U_mu(x) and
// U_mu(x - mu) for mu = t, x, y, z.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/file.h"
#include "io/header.h"

namespace trefoil {

constexpr Storage openqcd_storage{64, 3, std::endian::little};

bool starts_as_openqcd(std::string_view start);
FieldHeader read_openqcd_header(const File& file);

// As read_block.
void read_openqcd_block(const File& file, const FieldHeader& header, const Partition& partition,
                        std::span<double> links);

std::string openqcd_header(const Extents& size, double plaquette);

// Stores the links at the odd sites of time slice t. `before` is the slice before it.
void write_openqcd_slice(const File& file, const FieldHeader& header, int t, std::span<const double> before,
                         std::span<const double> slice);

}  // namespace trefoil
