#include "command.h"
#include "run/chain.h"
#include "start_job.h"

namespace trefoil {
namespace {

class RunCommand : public Command {
 public:
  std::string name() const override { return "run"; }
  std::string summary() const override {
    return "Start a chain, or continue the one in the output folder (by default RUN.out)";
  }
  std::vector<Argument> arguments() override { return {{"RUN", &input_file_, "The input, in YAML"}}; }

  ExitCode run(const CommonOptions& common) override {
    StopConditions stop;
    return run_chain(start_job(input_file_, common), output_folder(input_file_, common, ".out"), stop);
  }

 private:
  std::string input_file_;
};

const bool run_registered = register_command<RunCommand>();

}  // namespace
}  // namespace trefoil
