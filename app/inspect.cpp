#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "command.h"
#include "communication/ranks.h"
#include "io/inspection.h"

namespace trefoil {
namespace {

using CatalogueEntry = nlohmann::ordered_json;

constexpr int catalogue_format = 1;

template <class Value>
CatalogueEntry or_null(const std::optional<Value>& value) {
  return value ? CatalogueEntry(*value) : CatalogueEntry();
}

CatalogueEntry catalogue_entry(const std::string& file, const Inspection& found) {
  const IldgHeader& header = found.header;
  const Labels& labels = header.labels;
  return {{"format", catalogue_format},
          {"file", file},
          {"ok", true},
          {"size", header.size},
          {"precision", header.storage.precision},
          {"rows", header.storage.rows},
          {"plaquette", found.plaquette},
          {"distance_from_su3", found.distance_from_su3},
          {"cksum", payload_cksum(file, header)},
          {"scidac_checksum", CatalogueEntry::array({fmt::format("{:08x}", found.checksum.a),
                                                     fmt::format("{:08x}", found.checksum.b)})},
          {"scidac_checksum_stored", header.checksum.has_value()},
          {"logical_file_name",
           labels.logical_file_name.empty() ? CatalogueEntry() : CatalogueEntry(labels.logical_file_name)},
          {"markov_step", or_null(labels.trajectory())},
          {"code", or_null(labels.code())},
          {"seed", labels.provenance ? CatalogueEntry(labels.provenance->seed) : CatalogueEntry()},
          {"input", labels.provenance ? CatalogueEntry(labels.provenance->input) : CatalogueEntry()}};
}

void print_inspection(const std::string& file, const Inspection& found) {
  const IldgHeader& header = found.header;
  const Labels& labels = header.labels;
  const auto line = [](std::string_view name, const auto& value) { fmt::print("  {:<14}{}\n", name, value); };
  fmt::print("{}: ok\n", file);
  line("size", size_text(header.size));
  line("storage", fmt::format("{} bits, {} rows", header.storage.precision, header.storage.rows));
  line("plaquette", fmt::format("{:.12f}", found.plaquette));
  line("checksum", fmt::format("{:08x} {:08x}, {}", found.checksum.a, found.checksum.b,
                               header.checksum ? "verified" : "not stored in the file"));
  line("unitarity", fmt::format("within {:.1e}", found.distance_from_su3));
  if (!labels.logical_file_name.empty()) line("logical name", labels.logical_file_name);
  if (const auto trajectory = labels.trajectory()) line("trajectory", *trajectory);
  if (const auto code = labels.code()) line("written by", *code);
  if (labels.provenance) line("seed", labels.provenance->seed);
}

void print_stored_input(const std::string& file) {
  const std::optional<Provenance> provenance = read_ildg_header(file).labels.provenance;
  if (!provenance) throw IoError(fmt::format("{} holds no input: trefoil did not write it", file));
  fmt::print("{}", provenance->input);
}

class InspectCommand : public Command {
 public:
  std::string name() const override { return "inspect"; }
  std::string summary() const override {
    return "Verify configurations, and print their size, plaquette and provenance";
  }
  CommonUse uses() const override { return {}; }
  std::vector<Argument> arguments() override {
    return {{"CONF", &files_, "ILDG configurations"},
            {"--json", &json_, "Print JSON, with what an ILDG catalogue entry needs"},
            {"--input", &input_, "Print only the resolved input that made the file"}};
  }

  ExitCode run(const CommonOptions& /*common*/) override {
    if (json_ && input_) throw InputError("give --json or --input, not both: the JSON holds the input");
    if (!ranks::is_first()) return ExitCode::done;
    ExitCode code = ExitCode::done;
    CatalogueEntry entries = CatalogueEntry::array();
    for (const std::string& file : files_) {
      try {
        if (input_) {
          print_stored_input(file);
        } else if (json_) {
          entries.push_back(catalogue_entry(file, inspect_configuration(file)));
        } else {
          print_inspection(file, inspect_configuration(file));
        }
      } catch (const Error& error) {
        log::error("{}", error.what());
        entries.push_back(
            {{"format", catalogue_format}, {"file", file}, {"ok", false}, {"error", error.what()}});
        code = std::max(code, error.code());
      }
    }
    if (json_) fmt::print("{}\n", entries.dump(2, ' ', false, CatalogueEntry::error_handler_t::replace));
    return code;
  }

 private:
  std::vector<std::string> files_;
  bool json_ = false;
  bool input_ = false;
};

const bool inspect_registered = register_command<InspectCommand>();

}  // namespace
}  // namespace trefoil
