#include <fmt/core.h>

#include "base/log.h"
#include "command.h"
#include "communication/ranks.h"
#include "io/conversion.h"
#include "keys/text.h"
#include "stored_size.h"

namespace trefoil {
namespace {

Format format_to_write(const std::string& name) {
  for (const Format format : {Format::ildg, Format::nersc, Format::openqcd}) {
    if (config::same_word(name, format_name(format))) return format;
  }
  throw InputError(fmt::format("--format takes ildg, nersc or openqcd, not {}", config::shown(name)));
}

class ConvertCommand : public Command {
 public:
  std::string name() const override { return "convert"; }
  std::string summary() const override {
    return "Copy a configuration into another format or precision, or under another logical name";
  }
  CommonUse uses() const override { return {}; }
  std::vector<Argument> arguments() override {
    return {{"IN", &source_, "An ILDG, SciDAC, NERSC, openQCD or MILC configuration"},
            {"OUT", &target_, "The new file, which must not exist"},
            {"--format", &format_, "ildg, nersc or openqcd"},
            {"--precision", &precision_, "32 or 64 bits (default: those of IN; openQCD has only 64)"},
            {"--lfn", &logical_file_name_, "The logical file name (default: that of IN)"},
            size_.argument()};
  }

  ExitCode run(const CommonOptions& /*common*/) override {
    if (precision_ && *precision_ != 32 && *precision_ != 64) throw InputError("--precision takes 32 or 64");
    const Conversion conversion{format_to_write(format_), precision_, logical_file_name_, size_.value()};
    if (!ranks::is_first()) return ExitCode::done;
    const Inspection written = convert_configuration(source_, target_, conversion);
    const FieldHeader& header = written.header;
    for (const std::string& warning : header.warnings) log::warning("{}", warning);
    if (logical_file_name_ && header.format == Format::openqcd) {
      log::warning("openQCD's format has no place for the logical file name");
    }
    log::info("wrote and verified {}: {}, {} in {} bits, plaquette {:.12f}", target_,
              format_name(header.format), size_text(header.size), header.storage.precision,
              written.plaquette);
    return ExitCode::done;
  }

 private:
  std::string source_;
  std::string target_;
  std::string format_ = "ildg";
  std::optional<std::int64_t> precision_;
  std::optional<std::string> logical_file_name_;
  StoredSize size_;
};

const bool convert_registered = register_command<ConvertCommand>();

}  // namespace
}  // namespace trefoil
