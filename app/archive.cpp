#include "archive/archive.h"

#include "command.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

class ArchiveCommand : public Command {
 public:
  std::string name() const override { return "archive"; }
  std::string summary() const override {
    return "Verify an ensemble's configurations, and write their QCDml for the ILDG";
  }
  CommonUse uses() const override { return {.output = true}; }
  std::vector<Argument> arguments() override {
    return {{"DIR", &folders_, "The folder of each replica"},
            {"--metadata", &metadata_,
             "YAML with collaboration, project, markov_chain_uri, license, participant: {name, institution} "
             "and machine: {name, institution, type}"}};
  }

  ExitCode run(const CommonOptions& common) override {
    if (!metadata_ || !common.output) {
      throw InputError("give --metadata META.yaml and --output DIR (see trefoil archive --help)");
    }
    if (ranks::is_first()) write_archive(folders_, load_archive_metadata(*metadata_), *common.output);
    return ExitCode::done;
  }

 private:
  std::vector<std::string> folders_;
  std::optional<std::string> metadata_;
};

const bool archive_registered = register_command<ArchiveCommand>();

}  // namespace
}  // namespace trefoil
