// The records around the links of a configuration: ours, tmLQCD's, QIO's and Grid's.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/payload.h"

namespace trefoil {

constexpr int provenance_version = 1;

// Where a field of ours comes from, and all that its chain needs to go on from it.
struct Provenance {
  std::string code;
  std::int64_t trajectory = 0;  // that produced it; for a start field, one less than the chain's first
  std::uint64_t seed = 0;
  std::string input;            // resolved YAML
  std::string generator_state;  // empty unless the file is a checkpoint
  bool is_kept = false;         // also due to be stored as conf.NNNN
};

struct Labels {
  std::string xlf_info;
  std::string logical_file_name;
  std::optional<Provenance> provenance;

  // From the provenance, or else from xlf-info.
  std::optional<std::int64_t> trajectory() const;
  std::optional<std::string> code() const;
};

struct IldgHeader {
  Extents size{};
  Storage storage;
  std::int64_t payload_offset = 0;
  std::optional<Checksum> checksum;  // ILDG does not require one
  Labels labels;

  std::int64_t payload_bytes() const { return volume(size) * storage.site_bytes(); }
};

// Checks everything but the links themselves, and allocates nothing large. Throws IoError; InputError for a
// provenance record of a later version.
IldgHeader read_ildg_header(const std::filesystem::path& path);

// The bytes of a file before and after its links.
std::string ildg_prologue(const Extents& size, const Storage& storage, const Labels& labels);
std::string ildg_epilogue(const Checksum& checksum, const Labels& labels);

// "24x24x24x48"
std::string size_text(const Extents& size);

}  // namespace trefoil
