// What a configuration says of itself.
#pragma once

#include <cstdint>
#include <ctime>
#include <filesystem>
#include <optional>
#include <string>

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
  // Release 0.1 wrote none of these.
  std::string series{};
  std::string date{};
  std::string machine{};
};

// As much of this as the file states, whoever wrote it.
struct Origin {
  std::optional<std::int64_t> trajectory{};
  std::string code{};
  std::string series{};
  std::string date{};  // as date_text gives it, if trefoil or tmLQCD wrote the file
  std::string machine{};
};

struct Labels {
  std::string xlf_info;
  std::string logical_file_name;
  std::optional<Provenance> provenance;
  Origin origin{};  // filled in on reading

  std::optional<std::int64_t> trajectory() const { return origin.trajectory; }
};

// "2026-12-25T11:41:46Z"
std::string date_text(std::time_t time);

// The digits that end a name such as conf.0012 or, as openQCD gives them, A653r000n12.
std::optional<std::int64_t> number_in_name(const std::filesystem::path& path);

}  // namespace trefoil
