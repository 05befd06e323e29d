// The documents of QCDml 2.0, the metadata of the International Lattice Data Grid.
#pragma once

#include <cstdint>
#include <string>

#include "archive/metadata.h"
#include "archive/theory.h"
#include "io/header.h"

namespace trefoil {

struct ArchivedField {
  Origin origin;  // with the series of its replica
  std::string logical_file_name;
  int precision = 64;
  Parameters uncorrected;
  bool is_thermalising = false;  // was taken without the accept step
  double plaquette = 0;
  std::uint32_t cksum = 0;
};

std::string ensemble_document(const ArchiveMetadata& meta, const Theory& theory,
                              const Parameters& uncorrected);
std::string configuration_document(const ArchiveMetadata& meta, const ArchivedField& field);

}  // namespace trefoil
