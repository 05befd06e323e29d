#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/page/page.h"
#include "command.h"
#include "communication/ranks.h"
#include "io/file.h"

namespace trefoil {
namespace {

class ReportCommand : public Command {
 public:
  std::string name() const override { return "report"; }
  std::string summary() const override {
    return "Print means with errors, of a chain, its replicas or a scan in kappa, and write report.html";
  }

  CommonUse uses() const override { return {.output = true}; }
  std::vector<Argument> arguments() override {
    return {
        {"DIR", &paths_, "Folders of run, of measure or of tmLQCD, or output.data files"},
        {"--cut", &cuts_,
         "Leave out the trajectories numbered below this: N, or N1,N2,... for each DIR (default: as "
         "suggested)"},
        {"--plateau", &plateau_, "FIRST,LAST: the distances for the masses (default: T/4,T/2-1)"},
        {"--d-plateau", &d_plateau_,
         "FIRST,LAST: those for the D of a unitary matrix (default: from its noise)"},
        {"--kappa", &kappas_, "The light quark's, for folders without run.h5: K, or K1,K2,... for each DIR"},
        {"--mu", &mus_, "Its twisted mass a mu, likewise"},
        {"--extent", &extent_, "The lattice's spatial extent L, for folders without run.h5"},
        {"--json", &json_, "Print JSON"}};
  }

  ExitCode run(const CommonOptions& common) override {
    check_options();
    analysis::ReportOptions options{plateau(plateau_), plateau(d_plateau_)};
    if (extent_) options.extent = static_cast<int>(*extent_);
    const analysis::Report report = make_report(read_folders(), options);
    if (!ranks::is_first()) return ExitCode::done;
    fmt::print("{}", json_ ? report_json(report) : report_text(report));

    const auto folder = common.output ? std::filesystem::path(*common.output) : run_folder(paths_.front());
    const std::filesystem::path page = folder / "report.html";
    try {
      std::filesystem::create_directories(folder);
      write_file(page, report_page(report));
    } catch (const std::runtime_error& error) {
      throw IoError(
          fmt::format("cannot write {} ({}); --output names another folder", page.string(), error.what()));
    }
    if (!json_) fmt::print("\nWrote {}\n", page.string());
    return ExitCode::done;
  }

 private:
  void check_options() const {
    if (!std::ranges::all_of(kappas_, [](double kappa) { return kappa > 0 && kappa < 1; })) {
      throw InputError("--kappa must lie between 0 and 1, as in --kappa 0.1400645");
    }
    if (!std::ranges::all_of(mus_, [](double mu) { return std::isfinite(mu); })) {
      throw InputError("--mu must be a number");
    }
    if (extent_ && (*extent_ < 2 || *extent_ > 10000))
      throw InputError("--extent must be the lattice's L, such as 24");
  }

  static std::optional<analysis::Plateau> plateau(const std::optional<std::pair<int, int>>& ends) {
    return ends ? std::optional(analysis::Plateau{ends->first, ends->second}) : std::nullopt;
  }

  template <class Number>
  std::optional<Number> for_folder(const char* option, const std::vector<Number>& values,
                                   std::size_t index) const {
    if (values.empty()) return std::nullopt;
    if (values.size() != 1 && values.size() != paths_.size()) {
      throw InputError(fmt::format("{} has {} values for {} folders: give one for all, or one for each",
                                   option, values.size(), paths_.size()));
    }
    return values[values.size() == 1 ? 0 : index];
  }

  std::vector<analysis::ChainData> read_folders() const {
    std::vector<analysis::ChainData> folders;
    for (std::size_t i = 0; i < paths_.size(); ++i) {
      analysis::ChainData& folder = folders.emplace_back(analysis::read_folder(paths_[i]));
      folder.given = {for_folder("--cut", cuts_, i), for_folder("--kappa", kappas_, i),
                      for_folder("--mu", mus_, i)};
      // The last parts of several paths may be alike, as in */out.
      if (paths_.size() > 1) folder.name = paths_[i];
      for (std::size_t earlier = 0; earlier < i; ++earlier) {
        if (std::filesystem::equivalent(paths_[earlier], paths_[i])) {
          throw InputError(
              fmt::format("{} and {} are the same, and would count twice", paths_[earlier], paths_[i]));
        }
      }
    }
    return folders;
  }

  std::vector<std::string> paths_;
  std::vector<std::int64_t> cuts_;
  std::vector<double> kappas_;
  std::vector<double> mus_;
  std::optional<std::pair<int, int>> plateau_;
  std::optional<std::pair<int, int>> d_plateau_;
  std::optional<std::int64_t> extent_;
  bool json_ = false;
};

const bool report_registered = register_command<ReportCommand>();

}  // namespace
}  // namespace trefoil
