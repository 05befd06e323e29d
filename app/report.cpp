#include <fmt/core.h>

#include <fstream>

#include "analysis/report/page.h"
#include "command.h"
#include "communication/ranks.h"

namespace trefoil {
namespace {

class ReportCommand : public Command {
 public:
  std::string name() const override { return "report"; }
  std::string summary() const override { return "Print a run's means with errors, and write report.html"; }

  CommonUse uses() const override { return {.output = true}; }
  std::vector<Argument> arguments() override {
    return {
        {"DIR", &path_, "A run's folder, trefoil's or tmLQCD's, or an output.data file"},
        {"--cut", &options_.cut, "Leave out the trajectories numbered below this (default: as suggested)"},
        {"--plateau", &plateau_, "FIRST,LAST: the distances for the masses (default: T/4,T/2-1)"}};
  }

  ExitCode run(const CommonOptions& common) override {
    if (plateau_.size() == 2) {
      options_.plateau = {plateau_[0], plateau_[1]};
    } else if (!plateau_.empty()) {
      throw InputError("--plateau takes two distances, as in --plateau 12,23");
    }
    const analysis::RunData run = analysis::read_run(path_);
    const analysis::Summary summary = summarise(run, options_);
    const std::vector<analysis::Finding> findings = examine(run, summary);
    if (!ranks::is_first()) return ExitCode::done;
    fmt::print("{}", format_report(run, summary, findings));

    const auto folder = common.output ? std::filesystem::path(*common.output) : run_folder(path_);
    std::filesystem::create_directories(folder);
    const std::string path = folder / "report.html";
    std::ofstream page(path);
    page << report_page(run, summary, findings) << std::flush;
    if (!page) throw IoError(fmt::format("cannot write {}; --output names another folder", path));
    fmt::print("\nWrote {}\n", path);
    return ExitCode::done;
  }

 private:
  std::string path_;
  analysis::ReportOptions options_;
  std::vector<int> plateau_;
};

const bool report_registered = register_command<ReportCommand>();

}  // namespace
}  // namespace trefoil
