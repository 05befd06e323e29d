// libFuzzer's entry point for the reader that $TREFOIL_FUZZ_READER names. A reader may refuse what it is
// given with one of our errors; any other exception, like a sanitizer's report, is a finding.
#include <fmt/core.h>
#include <sys/mman.h>

#include <cstdlib>
#include <map>
#include <optional>
#include <stdexcept>

#include "base/errors.h"
#include "config/import.h"
#include "config/input.h"
#include "io/file.h"
#include "io/inspection.h"

namespace trefoil {
namespace {

void require_round_trip(const Input& input) {
  const std::string text = to_yaml(input);
  const Input again = parse_input(text, "/fuzz/again.yaml");
  const InputChanges changes = input_changes(input, again);
  if (to_yaml(again) != text || !changes.refused.empty() || !changes.recorded.empty()) {
    throw std::logic_error("this input does not read back as itself:\n" + text);
  }
}

// Lines that start with "--set " are overrides.
std::optional<Input> read_yaml(std::string_view bytes) {
  constexpr std::string_view marker = "\n--set ";
  std::vector<std::string> overrides;
  for (std::size_t at = 0; overrides.size() < 8 && (at = bytes.rfind(marker)) != std::string_view::npos;) {
    overrides.emplace_back(bytes.substr(at + marker.size()));
    bytes = bytes.substr(0, at);
  }
  return parse_input(bytes, "/fuzz/run.yaml", overrides);
}

std::optional<Input> read_tmlqcd(std::string_view bytes) {
  return import_tmlqcd_text(bytes, "/fuzz/hmc.input", bytes.size() % 2 == 0 ? std::optional(4) : std::nullopt)
      .input;
}

// The format follows from the content, so the readers of fields differ only in their seeds.
std::optional<Input> read_field(std::string_view bytes) {
  static const std::string path = fmt::format("/proc/self/fd/{}", memfd_create("configuration", 0));
  const File file(path, File::Mode::update);
  file.resize(0);
  file.write(0, bytes);
  constexpr Extents bare_size{2, 2, 2, 2};
  payload_cksum(path, read_header(path, bare_size));
  inspect_configuration(path, bare_size);
  return std::nullopt;
}

void fuzz(std::string_view bytes) {
  static const auto reader = [] {
    const std::map<std::string, decltype(&read_yaml)> readers{
        {"yaml", read_yaml},   {"tmlqcd", read_tmlqcd}, {"lime", read_field},
        {"nersc", read_field}, {"openqcd", read_field}, {"milc", read_field}};
    const char* name = std::getenv("TREFOIL_FUZZ_READER");
    return readers.at(name != nullptr ? name : "yaml");
  }();
  std::optional<Input> input;
  try {
    input = reader(bytes);
  } catch (const Error&) {
    return;
  }
  if (input) require_round_trip(*input);
}

}  // namespace
}  // namespace trefoil

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  trefoil::fuzz({data, size});
  return 0;
}
