#include "bench/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "command.h"
#include "communication/ranks.h"
#include "communication/start.h"
#include "lattice/process_grid.h"

namespace trefoil {
namespace {

Extents four_extents(const std::vector<int>& values, const char* flag, int multiple) {
  const auto fits = [&](int value) { return value > 0 && value <= 1024 && value % multiple == 0; };
  if (values.size() != 4 || !std::ranges::all_of(values, fits)) {
    throw InputError(fmt::format("{} takes four positive {}numbers up to 1024: X,Y,Z,T", flag,
                                 multiple == 2 ? "even " : ""));
  }
  return {values[0], values[1], values[2], values[3]};
}

nlohmann::ordered_json benchmark_json(const analysis::Benchmark& benchmark, const Partition& partition) {
  const auto list = [&](const std::vector<analysis::Timing>& timings) {
    auto entries = nlohmann::ordered_json::array();
    for (const auto& [name, seconds, bytes, flops] : timings) {
      entries.push_back({{"name", name},
                         {"seconds", seconds},
                         {"bytes", bytes},
                         {"flops", flops},
                         {"share_of_copy", bytes / seconds / benchmark.copy_bandwidth}});
    }
    return entries;
  };
  return {{"format", 1},
          {"backend", backend_description()},
          {"lattice", partition.global},
          {"ranks", partition.grid},
          {"copy_bandwidth", benchmark.copy_bandwidth},
          {"kernels", list(benchmark.kernels)},
          {"operations", list(benchmark.operations)}};
}

class BenchCommand : public Command {
 public:
  std::string name() const override { return "bench"; }
  std::string summary() const override { return "Time kernels and solvers against the memory roofline"; }

  std::vector<Argument> arguments() override {
    return {
        {"--lattice", &size_, "X,Y,Z,T; by default 24,24,24,48 on a GPU and 8,8,8,8 on a CPU"},
        {"--grid", &grid_, "The process grid X,Y,Z,T; by default it is chosen"},
        {"--self-halo", &self_halo_, "Directions, such as yzt, in which a rank exchanges halos with itself"},
        {"--field", &field_, "Time multigrid instead, on this configuration, tiled to fill the lattice"},
        {"--kappa", &quark_.kappa, "The quark for --field"},
        {"--csw", &quark_.csw, "Its clover coefficient"},
        {"--mu", &quark_.mu, "Its twisted mass a mu"},
        {"--only", &only_, "Time only the operations whose names contain one of these texts"},
        {"--json", &json_, "Also write the results to this file"}};
  }

  CommonUse uses() const override { return {.backend = true}; }

  ExitCode run(const CommonOptions& common) override {
    if (field_.has_value() != (quark_.kappa > 0))
      throw InputError("--field and a positive --kappa go together");
    const std::string along = self_halo_.value_or("");
    if (along.find_first_not_of("xyzt,") != std::string::npos)
      throw InputError("--self-halo takes x, y, z and t");
    std::array<bool, 4> self_halo{};
    for (int mu = 0; mu < 4; ++mu) self_halo[mu] = along.find("xyzt"[mu]) != std::string::npos;
    BackendOptions backend = common.backend;
    backend.through_self = !along.empty();
    start_backend(backend);
    if (size_.empty()) size_ = on_gpu() ? std::vector{24, 24, 24, 48} : std::vector{8, 8, 8, 8};
    const auto grid = grid_.empty() ? std::nullopt : std::optional(four_extents(grid_, "--grid", 1));
    const Lattice lattice(job_partition(four_extents(size_, "--lattice", 2), grid), self_halo);
    const analysis::Benchmark benchmark =
        field_ ? analysis::run_multigrid_benchmark(lattice, *field_, quark_, only_)
               : analysis::run_benchmark(lattice, only_);
    if (benchmark.operations.empty()) throw InputError("--only matches no operation");
    if (!ranks::is_first()) return ExitCode::done;
    fmt::print("{}", format_benchmark(benchmark));
    if (json_ &&
        !(std::ofstream(*json_) << benchmark_json(benchmark, lattice.partition()).dump(1) << std::endl)) {
      throw IoError("cannot write " + *json_);
    }
    return ExitCode::done;
  }

 private:
  std::vector<int> size_;
  std::vector<int> grid_;
  std::vector<std::string> only_;
  std::optional<std::string> self_halo_;
  std::optional<std::string> json_;
  std::optional<std::string> field_;
  Quark quark_;
};

const bool bench_registered = register_command<BenchCommand>();

}  // namespace
}  // namespace trefoil
