#include "command.h"
#include "run/offline.h"
#include "start_job.h"

namespace trefoil {
namespace {

class MeasureCommand : public Command {
 public:
  std::string name() const override { return "measure"; }
  std::string summary() const override {
    return "Run an input's monitors on the stored configurations that are not yet done (by default into "
           "RUN.measured)";
  }
  std::vector<Argument> arguments() override {
    return {{"RUN", &input_file_, "The input, in YAML"},
            {"CONF", &files_, "Configurations, in any format that inspect reads"}};
  }

  ExitCode run(const CommonOptions& common) override {
    StopConditions stop;
    return measure_configurations(start_job(input_file_, common, InputUse::measuring), files_,
                                  output_folder(input_file_, common, ".measured"), stop);
  }

 private:
  std::string input_file_;
  std::vector<std::string> files_;
};

const bool measure_registered = register_command<MeasureCommand>();

}  // namespace
}  // namespace trefoil
