#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/log.h"
#include "command.h"
#include "communication/ranks.h"
#include "config/input.h"
#include "device/gpu.h"
#include "hmc/hmc.h"
#include "hmc/schedule.h"
#include "hmc/term_type.h"
#include "hmc/zolotarev.h"
#include "io/header.h"
#include "lattice/process_grid.h"
#include "run/resources.h"

namespace trefoil {
namespace {

// The report stands in comments, so that all of the output is itself an input.
std::string integrator_report(const HmcSpec& hmc, bool all_steps) {
  constexpr std::size_t steps_shown = 24;
  const Schedule schedule(hmc.integrator);
  const std::vector<Step>& steps = schedule.steps();
  const std::size_t shown = all_steps ? steps.size() : std::min(steps.size(), steps_shown);
  std::string text =
      fmt::format("# The flattened integrator, in {} steps (kicks are 'level: size'):\n", steps.size());
  for (std::size_t i = 0; i < shown; ++i) text += fmt::format("#   {}\n", describe(steps[i]));
  if (shown < steps.size()) text += "#   ... (--all-steps prints the rest)\n";
  text += "# Force evaluations in a trajectory:\n";
  for (int level = 0; level < std::ssize(hmc.integrator.levels); ++level) {
    std::vector<std::string> names;
    for (const MonomialSpec& m : terms_of(hmc)) {
      if (m.level == level && m.type->has_force()) names.push_back(m.name);
    }
    text += fmt::format("#   level {}: {:5}  {}\n", level, schedule.force_evaluations()[level],
                        fmt::join(names, ", "));
  }
  return text;
}

std::string rational_report(const Input& input) {
  std::string text;
  for (const Quark& quark : input.quarks) {
    if (!quark.rational) continue;
    text += fmt::format("# Rational error of {}: {:.2e}, with degree {} on [{}, {}]; {}\n", quark.name,
                        Zolotarev(*quark.rational).delta(), quark.rational->degree, quark.rational->low,
                        quark.rational->high,
                        factors_of(input.hmc.monomials, quark.name, Factor::Kind::correction).empty()
                            ? "there is no correction, so it stays in the ensemble"
                            : "the correction removes it");
  }
  return text;
}

std::string machine_report(const Input& input, const Partition& partition, bool gpu) {
  constexpr double mebibyte = 1 << 20;
  const double fields = static_cast<double>(estimate_field_memory(input, partition, gpu)) / mebibyte;
  const double allowance = runtime_allowance / mebibyte;
  return fmt::format(
      "# Process grid: [{}], with {} sites on each rank\n# Memory on each rank's GPU: about {:.2f} GiB\n"
      "#   {:.2f} MiB in fields, with the precisions and solvers of a {}, and a fixed {} MiB for a GPU's "
      "runtime\n",
      fmt::join(partition.grid, ", "), size_text(partition.local()), (fields + allowance) / 1024, fields,
      gpu ? "GPU" : "CPU", allowance);
}

// The field may be made later, or lie on another machine, so this only warns.
void look_at_start_field(const Input& input) {
  const Start& start = input.run.start;
  if (start.kind != StartKind::file) return;
  try {
    const Extents stored = read_header(start.file, input.lattice.size).size;
    const bool divides =
        std::ranges::equal(input.lattice.size, stored, [](int whole, int part) { return whole % part == 0; });
    if (start.tile ? divides : stored == input.lattice.size) return;
    log::warning("run.start: {} has the size {}, which {}", start.file.string(), size_text(stored),
                 divides ? "fills the lattice only with tile: true" : "does not fit the lattice");
  } catch (const IoError& error) {
    log::warning("run.start: {}", error.what());
  }
}

class CheckCommand : public Command {
 public:
  std::string name() const override { return "check"; }
  std::string summary() const override {
    return "Validate an input; print it resolved, with its integrator, rational error and memory";
  }
  CommonUse uses() const override { return {.settings = true, .backend = true}; }
  std::vector<Argument> arguments() override {
    return {{"RUN", &file_, "The input, in YAML"},
            {"--ranks", &ranks_, "The number of ranks (default: that of lattice.ranks, or else of this job)"},
            {"--ranks-per-node", &ranks_per_node_, "The number of ranks on one node"},
            {"--all-steps", &all_steps_, "Print every step of the integrator"}};
  }

  ExitCode run(const CommonOptions& common) override {
    const Input input = load_input(file_, common.settings);
    const LatticeSettings& lattice = input.lattice;
    const std::int64_t count = ranks_.value_or(lattice.ranks ? volume(*lattice.ranks) : ranks::count());
    if (count < 1 || count > max_ranks) {
      throw InputError(fmt::format("the number of ranks must be from 1 to {}", max_ranks));
    }
    if (ranks_per_node_ < 1) throw InputError("--ranks-per-node must be at least 1");
    const GridRequest request{lattice.size, static_cast<int>(count), ranks_per_node_,
                              block_to_fit(input, static_cast<int>(count))};
    const Partition partition{lattice.size, choose_grid(request, lattice.ranks)};
    if (!ranks::is_first()) return ExitCode::done;
    look_at_start_field(input);
    // A cluster's login node often has no GPU, so the build decides.
    const BackendChoice choice = common.backend.choice;
    const bool gpu = choice == BackendChoice::automatic ? gpu::built : choice == BackendChoice::cuda;
    fmt::print("{}\n{}{}", to_yaml(input),
               input.makes_chain
                   ? integrator_report(input.hmc, all_steps_) + rational_report(input)
                   : "# Without a gauge action and an integrator, this input serves only trefoil measure.\n",
               machine_report(input, partition, gpu));
    return ExitCode::done;
  }

 private:
  static constexpr int max_ranks = 1 << 16;

  std::string file_;
  std::optional<std::int64_t> ranks_;
  int ranks_per_node_ = GridRequest{}.ranks_per_node;
  bool all_steps_ = false;
};

const bool check_registered = register_command<CheckCommand>();

}  // namespace
}  // namespace trefoil
