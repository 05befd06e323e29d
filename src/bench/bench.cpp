#include "bench/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/log.h"
#include "communication/ranks.h"
#include "dirac/fermion_force.h"
#include "gauge/action.h"
#include "gauge/update.h"
#include "io/configuration.h"
#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "random/stream.h"
#include "solvers/cg.h"
#include "solvers/multi_shift.h"
#include "solvers/quark_solver.h"

namespace trefoil::analysis {
namespace {

// Does some units of work, and returns how many.
using Job = std::function<std::int64_t()>;

class Stopwatch {
 public:
  explicit Stopwatch(std::vector<std::string> only) : only_(std::move(only)) {}

  // Warms `job` up, which tunes its launches, then repeats it. Its kernels are read off the profile.
  void time(const std::string& name, const Job& job, std::int64_t warm_units = 20) {
    const auto is_named = [&](const std::string& part) { return name.find(part) != std::string::npos; };
    if (!only_.empty() && std::ranges::none_of(only_, is_named)) return;
    {
      const profile::Scope scope("warm-up");
      for (std::int64_t units = 0; units < warm_units;) units += job();
    }
    const double units = repeat(name, job);
    const auto tree = profile::report().tree;
    // A solver may have a scope of the same name, further down.
    const auto scope = std::ranges::min_element(
        tree, {}, [&](const profile::Entry& entry) { return std::pair(entry.name != name, entry.depth); });
    Timing whole{name, scope->seconds / units, 0, 0};
    for (auto leaf = scope + 1; leaf != tree.end() && leaf->depth > scope->depth; ++leaf) {
      const auto calls = static_cast<double>(leaf->calls);
      whole.bytes += leaf->bytes_per_call * calls / units;
      whole.flops += leaf->flops_per_call * calls / units;
      const bool is_main = leaf->bytes_per_call > 0 && leaf->seconds > 0.02 * scope->seconds;
      if (is_main && std::ranges::count(result.kernels, leaf->name, &Timing::name) == 0) {
        result.kernels.push_back(
            {leaf->name, leaf->seconds / calls, leaf->bytes_per_call, leaf->flops_per_call});
      }
    }
    result.operations.push_back(whole);
  }

  Benchmark result{};

 private:
  static double repeat(const std::string& name, const Job& job) {
    constexpr double least_seconds = 0.05;
    const profile::Scope scope(name);
    std::int64_t units = 0;
    for (int batch = 1; units == 0 || ranks::max(scope.seconds()) < least_seconds; batch *= 2) {
      for (int i = 0; i < batch; ++i) units += job();
    }
    return static_cast<double>(units);
  }

  std::vector<std::string> only_;
};

double measure_copy_bandwidth() {
  const std::size_t bytes = std::size_t{on_gpu() ? 1024U : 128U} << 20;
  Buffer from(bytes);
  Buffer to(bytes);
  from.clear();
  double best = 0;
  for (int i = 0; i < 5; ++i) {
    const profile::Scope scope("copy bandwidth");
    for (int copy = 0; copy < 4; ++copy) to.copy_from(from);
    best = std::max(best, 8 * static_cast<double>(bytes) / scope.seconds());
  }
  return best;
}

void time_operator(Stopwatch& watch, const std::string& name, const SchurOperator& q, const Spinor& b,
                   Precision precision) {
  Spinor x = b.like(precision);
  Spinor y = x.like();
  Spinor even = x.like(Parity::even);
  assign(x, b);
  watch.time(name, [&] {
    q.apply(y, x, even);
    return 1;
  });
}

void time_solvers(Stopwatch& watch, const SchurOperator& q, const Spinor& b, Precision precision) {
  SolverSettings settings;
  settings.precision = precision;
  SolveGoal goal(settings, 1e-2);
  const auto time_cg = [&](const char* name, bool precondition) {
    goal.shortcuts = precondition;
    watch.time(kernel_name(name, precision, b.flavours()), [&] {
      SolverWork work;
      Spinor solution = b.like();
      conjugate_gradient(q, 0, b, solution, CgStart::from_zero, goal, work);
      return work.iterations;
    });
  };
  time_cg("CG iteration", false);
  if (b.flavours() == 1) time_cg("preconditioned CG iteration", true);
  if (precision == Precision::half) return;
  const double bound = goal.bound(std::sqrt(norm2(b)));
  const std::vector<Pole> poles{{4e-6, bound}, {2e-6, bound}, {1e-6, bound}};
  watch.time(kernel_name("3-shift iteration", precision, b.flavours()), [&] {
    SolverWork work;
    multi_shift(q, poles, b, goal, work);
    return work.iterations;
  });
}

void time_forces(Stopwatch& watch, GaugeField& links, const SchurOperator& q, RandomStream& random) {
  MomentumField momenta(links.lattice());
  random.gaussian(momenta);
  Spinor x(links.lattice());
  random.gaussian(x);
  watch.time("Iwasaki force", [&] {
    gauge_kick(momenta, links, {.beta = 1.7, .c1 = -0.331}, 1e-6);
    return 1;
  });
  watch.time("fermion force, no solve", [&] {
    FermionForce force(momenta);
    force.add_bilinear(q, x, x, 1e-6);
    force.add_log_determinant(q, 1e-6);
    force.finish(links);
    return 1;
  });
  watch.time("drift, with derived fields", [&] {
    drift(links, momenta, 1e-2);
    q.prepare(Precision::half);
    return 1;
  });
}

}  // namespace

Benchmark run_benchmark(const Lattice& lattice, const std::vector<std::string>& only) {
  Stopwatch watch(only);
  watch.result.copy_bandwidth = measure_copy_bandwidth();
  RandomStream random({}, 0);
  GaugeField links(lattice);
  random.hot_start(links);
  const QuarkSolver solver(links, {0, 0, 0, 1});
  // On random links this kappa is beyond the critical one, so that a solve is long.
  const SchurOperator light = solver.schur({0.3, 0.5, 5e-3, 0, 0, 1});
  // As in the workloads, mu_delta exceeds mu_sigma. The other order makes the clover inverse dearer.
  const SchurOperator heavy = solver.schur({0.3, 0.5, 5e-3, 1e-2, 0, 2});
  const SchurOperator other_heavy = solver.schur({0.3, 0.5, 1e-2, 5e-3, 0, 2});
  for (const SchurOperator* q : {&light, &heavy}) {
    Spinor b(lattice, q->parameters().flavours);
    random.gaussian(b);
    for (const Precision precision : {Precision::full, Precision::single, Precision::half}) {
      const std::string name = kernel_name("Q", precision, b.flavours());
      time_operator(watch, name, *q, b, precision);
      if (q == &heavy) time_operator(watch, name + ", larger mu_sigma", other_heavy, b, precision);
      time_solvers(watch, *q, b, precision);
    }
  }
  time_forces(watch, links, solver.schur({0.14, 1.7, 1e-3, 0, 0, 1}), random);
  return watch.result;
}

Benchmark run_multigrid_benchmark(const Lattice& lattice, const std::filesystem::path& field,
                                  const Quark& quark, const std::vector<std::string>& only) {
  Stopwatch watch(only);
  watch.result.copy_bandwidth = measure_copy_bandwidth();
  GaugeField links(lattice);
  {
    std::vector<double> host_links(std::size_t{reals_per_site} * lattice.volume());
    read_configuration(IoGroup(), field, lattice.partition(), host_links, true);
    links.upload(host_links);
  }
  project_to_su3(links);
  QuarkSolver solver(links, {0, 0, 0, 1});
  RandomStream random({}, 0);
  const auto source = [&] {
    Spinor b(lattice);
    random.gaussian(b);
    return b;
  };
  const auto solve = [&](int sources, double tolerance) {
    SolverWork work;
    const System system{solver.schur(dirac_parameters(quark)),
                        {{.method = SolverMethod::multigrid, .precision = {}}, tolerance},
                        &work,
                        Inverse{source, [](const Spinor& /*solution*/) {}}};
    solver.begin();
    solver.solve(std::vector(sources, system));
    log::info("multigrid, {} sources to {:g}: {} iterations each", sources, tolerance,
              work.iterations / sources);
    return sources;
  };
  {
    const profile::Scope scope("warm-up");
    solve(1, 1e-3);  // sets up, and tunes the launches
  }
  watch.time(
      "multigrid solve", [&] { return solve(1, 1e-9); }, 0);
  watch.time(
      "multigrid, each of 12 sources", [&] { return solve(12, 1e-9); }, 0);
  watch.time(
      "multigrid set-up",
      [&] {
        project_to_su3(links);  // which counts as new links
        return solve(1, 0.9);
      },
      0);
  return watch.result;
}

std::string format_benchmark(const Benchmark& benchmark) {
  std::string text = fmt::format("copy bandwidth {:.1f} GB/s; links are stored in 12 reals\n",
                                 benchmark.copy_bandwidth / 1e9);
  for (const auto& [title, timings] :
       {std::pair{"kernel", &benchmark.kernels}, {"operation", &benchmark.operations}}) {
    text += fmt::format("\n{:<40}{:>12}{:>10}{:>10}{:>9}{:>10}\n", title, "time (us)", "MB", "GB/s",
                        "of copy", "Gflop/s");
    for (const auto& [name, seconds, bytes, flops] : *timings) {
      text += fmt::format("{:<40}{:>12.1f}{:>10.1f}{:>10.1f}{:>9.2f}{:>10.1f}\n", name, 1e6 * seconds,
                          bytes / 1e6, bytes / seconds / 1e9, bytes / seconds / benchmark.copy_bandwidth,
                          flops / seconds / 1e9);
    }
  }
  return text;
}

}  // namespace trefoil::analysis
