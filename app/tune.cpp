#include "tune/tune.h"

#include <fmt/core.h>

#include "command.h"
#include "communication/ranks.h"
#include "io/file.h"
#include "keys/duration.h"
#include "start_job.h"

namespace trefoil {
namespace {

class TuneCommand : public Command {
 public:
  std::string name() const override { return "tune"; }
  std::string summary() const override { return "Print an input with cheaper masses, levels and steps"; }

  std::vector<Argument> arguments() override {
    return {
        {"RUN", &input_file_, "The input; tuning starts from the checkpoint in its output folder, if any"},
        {"--acceptance", &options_.acceptance, "The least acceptance to aim for"},
        {"--budget", &budget_,
         "Time to spend in all jobs together, such as 90s, 20m or 2:00:00 (default: 35 trajectories)"},
        {"--reversibility", &options_.largest_ddh, "The bound on |ddH| that sets the force tolerance"},
        {"--scale-to", &size_, "X,Y,Z,T: extrapolate the result to this larger lattice"},
        {"--state", &state_,
         "Keep the measurements in this file, and go on from it (default: tune.json in the output folder, "
         "until the tuning is complete)"},
        {"--write", &result_, "Write the tuned input to this file, in place of standard output"}};
  }

  ExitCode run(const CommonOptions& common) override {
    if (!(options_.acceptance >= 0.3 && options_.acceptance <= 0.999)) {
      throw InputError("--acceptance is a fraction, from 0.3 to 0.999");
    }
    if (!(options_.largest_ddh > 0)) throw InputError("--reversibility must be positive");
    if (budget_) {
      options_.budget = config::to_seconds(*budget_);
      if (!(options_.budget > 0.0)) throw InputError("--budget takes a time such as 90s, 20m or 2:00:00");
    }
    if (size_.size() == 4) {
      options_.scale_to = {size_[0], size_[1], size_[2], size_[3]};
    } else if (!size_.empty()) {
      throw InputError("--scale-to takes four extents, as in --scale-to 48,48,48,96");
    }
    if (state_) options_.state_file = *state_;
    StopConditions stop;
    const Input input = start_job(input_file_, common);
    const auto outcome = tune::tune(input, output_folder(input_file_, common, ".out"), options_, stop);
    if (!outcome) return ExitCode::submit_again;
    if (!ranks::is_first()) return ExitCode::done;
    fmt::print(stderr, "{}", outcome->summary);
    try {
      if (result_) write_file(*result_, to_yaml(outcome->input));
    } catch (const IoError&) {
      fmt::print("{}", to_yaml(outcome->input));  // so that the work is not lost
      throw;
    }
    if (!result_) fmt::print("{}", to_yaml(outcome->input));
    return ExitCode::done;
  }

 private:
  std::string input_file_;
  tune::Options options_;
  std::optional<std::string> budget_;
  std::optional<std::string> state_;
  std::optional<std::string> result_;
  std::vector<int> size_;
};

const bool tune_registered = register_command<TuneCommand>();

}  // namespace
}  // namespace trefoil
