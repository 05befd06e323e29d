#include "analysis/compare/compare.h"

#include <fmt/core.h>

#include "base/log.h"
#include "command.h"
#include "communication/ranks.h"
#include "results/run_details.h"

namespace trefoil {
namespace {

class CompareCommand : public Command {
 public:
  std::string name() const override { return "compare"; }
  std::string summary() const override { return "Compare two chains, trajectory by trajectory"; }

  CommonUse uses() const override { return {}; }
  std::vector<Argument> arguments() override {
    return {{"A", &a_, "A run's folder or an output.data file, trefoil's or tmLQCD's"},
            {"B", &b_, "The chain to compare with it"},
            {"--plaquette", &tolerances_.plaquette, "Tolerance of the plaquette"},
            {"--dh", &tolerances_.dh, "Tolerance of dH; relative where |dH| > 1"},
            {"--growth", &tolerances_.growth,
             "Factor by which rounding may grow from one trajectory to the next; 1 allows none"},
            {"--exact", &tolerances_.exact, "Demand the same bits and the same iteration counts"},
            {"--all", &every_row_, "Print every trajectory of a long chain"}};
  }

  ExitCode run(const CommonOptions& /*common*/) override {
    if (!(tolerances_.plaquette >= 0 && tolerances_.dh >= 0 && tolerances_.growth >= 1)) {
      throw InputError("--plaquette and --dh must be at least 0, and --growth at least 1");
    }
    const auto read = [](const std::string& path) {
      TrajectoryTable table = read_trajectories(path);
      for (const std::string& note : table.notes) log::warning("{}: {}", path, note);
      return table;
    };
    TrajectoryTable a = read(a_);
    TrajectoryTable b = read(b_);
    restore_all_bits(a, a_, b, b_);
    const analysis::Comparison comparison = compare_chains(a, b, tolerances_);
    if (ranks::is_first())
      fmt::print("A: {}\nB: {}\n\n{}", a_, b_, format_comparison(comparison, every_row_));
    return comparison.verdict == analysis::Agreement::differs ? ExitCode::failure : ExitCode::done;
  }

 private:
  std::string a_;
  std::string b_;
  analysis::Tolerances tolerances_;
  bool every_row_ = false;
};

const bool compare_registered = register_command<CompareCommand>();

}  // namespace
}  // namespace trefoil
