#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/log.h"
#include "command.h"
#include "communication/ranks.h"
#include "io/inspection.h"
#include "stored_size.h"

namespace trefoil {
namespace {

using CatalogueEntry = nlohmann::ordered_json;

constexpr int catalogue_format = 1;

template <class Value>
CatalogueEntry or_null(const std::optional<Value>& value) {
  return value ? CatalogueEntry(*value) : CatalogueEntry();
}

CatalogueEntry or_null(const std::string& text) {
  return text.empty() ? CatalogueEntry() : CatalogueEntry(text);
}

CatalogueEntry catalogue_entry(const std::string& file, const Inspection& found) {
  const FieldHeader& header = found.header;
  const Labels& labels = header.labels;
  const bool is_ildg = header.format == Format::ildg;
  const CatalogueEntry sums = CatalogueEntry::array(
      {fmt::format("{:08x}", found.checksum.a), fmt::format("{:08x}", found.checksum.b)});
  return {{"format", catalogue_format},
          {"file", file},
          {"ok", true},
          {"warnings", header.warnings},
          {"file_format", format_name(header.format)},
          {"size", header.size},
          {"precision", header.storage.precision},
          {"rows", header.storage.rows},
          {"plaquette", found.plaquette},
          {"stated_plaquette", or_null(header.plaquette)},
          {"distance_from_su3", found.distance_from_su3},
          {"cksum", is_ildg ? CatalogueEntry(payload_cksum(file, header)) : CatalogueEntry()},
          {"scidac_checksum", is_ildg ? sums : CatalogueEntry()},
          {"scidac_checksum_stored", is_ildg && header.checksum.has_value()},
          {"logical_file_name", or_null(labels.logical_file_name)},
          {"markov_step", or_null(labels.origin.trajectory)},
          {"series", or_null(labels.origin.series)},
          {"code", or_null(labels.origin.code)},
          {"date", or_null(labels.origin.date)},
          {"machine", or_null(labels.origin.machine)},
          {"seed", labels.provenance ? CatalogueEntry(labels.provenance->seed) : CatalogueEntry()},
          {"input", labels.provenance ? CatalogueEntry(labels.provenance->input) : CatalogueEntry()}};
}

void print_inspection(const std::string& file, const Inspection& found) {
  const FieldHeader& header = found.header;
  const Labels& labels = header.labels;
  const auto line = [](std::string_view name, const auto& value) {
    const std::string text = fmt::format("{}", value);
    if (!text.empty()) fmt::print("  {:<14}{}\n", name, text);
  };
  fmt::print("{}: ok\n", file);
  line("format", format_name(header.format));
  line("size", size_text(header.size));
  line("storage", fmt::format("{} bits, {} rows", header.storage.precision, header.storage.rows));
  line("plaquette", fmt::format("{:.12f}", found.plaquette));
  line("checksum", header.format == Format::openqcd
                       ? "none in this format; the stored plaquette is verified"
                       : fmt::format("{}, {}", checksum_text(header.format, found.checksum),
                                     header.checksum ? "verified" : "not stored in the file"));
  line("unitarity", fmt::format("within {:.1e}", found.distance_from_su3));
  line("logical name", labels.logical_file_name);
  if (labels.origin.trajectory) line("trajectory", *labels.origin.trajectory);
  line("series", labels.origin.series);
  line("written by", labels.origin.code);
  line("date", labels.origin.date);
  line("machine", labels.origin.machine);
  if (labels.provenance) line("seed", labels.provenance->seed);
}

void print_stored_input(const std::string& file, const std::optional<Extents>& size) {
  const std::optional<Provenance> provenance = read_header(file, size).labels.provenance;
  if (!provenance) throw IoError(fmt::format("{} holds no input: trefoil did not write it as ILDG", file));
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
    return {{"CONF", &files_, "ILDG, SciDAC, NERSC, openQCD or MILC configurations"},
            {"--json", &json_, "Print JSON, with what an ILDG catalogue entry needs"},
            {"--input", &input_, "Print only the resolved input that made the file"},
            size_.argument()};
  }

  ExitCode run(const CommonOptions& /*common*/) override {
    if (json_ && input_) throw InputError("give --json or --input, not both: the JSON holds the input");
    const std::optional<Extents> size = size_.value();
    if (!ranks::is_first()) return ExitCode::done;
    ExitCode code = ExitCode::done;
    CatalogueEntry entries = CatalogueEntry::array();
    for (const std::string& file : files_) {
      try {
        if (input_) {
          print_stored_input(file, size);
          continue;
        }
        const Inspection found = inspect_configuration(file, size);
        for (const std::string& warning : found.header.warnings) log::warning("{}", warning);
        if (json_) {
          entries.push_back(catalogue_entry(file, found));
        } else {
          print_inspection(file, found);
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
  StoredSize size_;
};

const bool inspect_registered = register_command<InspectCommand>();

}  // namespace
}  // namespace trefoil
