#include "config/import.h"

#include <fmt/core.h>

#include "base/log.h"
#include "command.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

class ImportCommand : public Command {
 public:
  std::string name() const override { return "import"; }
  std::string summary() const override {
    return "Print the YAML for a tmLQCD input, with tmLQCD's random stream";
  }
  CommonUse uses() const override { return {.settings = true}; }
  std::vector<Argument> arguments() override {
    return {
        {"INPUT", &file_, "The input of hmc_tm, or one for offline measurement or reweighting"},
        {"--ranks", &ranks_, "The number of MPI ranks that tmLQCD ran on, if ReproduceRandomNumbers = no"}};
  }

  ExitCode run(const CommonOptions& common) override {
    if (ranks_ && (*ranks_ < 1 || !std::in_range<int>(*ranks_))) {
      throw InputError(fmt::format("--ranks must be a number of ranks, from 1 up, and is {}", *ranks_));
    }
    const Imported imported = import_tmlqcd(file_, ranks_);
    for (const std::string& note : imported.notes) log::warning("{}", note);
    const Input input = parse_input(to_yaml(imported.input), file_ + ", as converted", common.settings);
    if (ranks::is_first()) fmt::print("{}", to_yaml(input));
    return ExitCode::done;
  }

 private:
  std::string file_;
  std::optional<std::int64_t> ranks_;
};

const bool import_registered = register_command<ImportCommand>();

}  // namespace
}  // namespace trefoil
