#include "config/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "keys/duration.h"
#include "keys/text.h"
#include "keys/yaml.h"
#include "measure/registry.h"

namespace trefoil::config {
namespace {

constexpr int max_extent = 4096;
constexpr std::int64_t max_trajectory = 1'000'000'000;  // so that first + length fits tmLQCD's counter

Binding extents(Extents& values) {
  return tuple(values, [](int& n) { return integer(n, 1, max_extent); });
}

Binding lattice_size(Extents& size) {
  return tuple(size, [](int& n) {
    return then(integer(n, 2, max_extent), [&n](const Node& node) {
      if (n % 2 != 0) refuse(node, fmt::format("{} is odd; every extent must be even", n));
    });
  });
}

Binding direction_set(std::array<bool, 4>& chosen) {
  const auto element = [&chosen](std::size_t position) {
    return word(
        {"x", "y", "z", "t"}, [&chosen](std::size_t mu) { chosen[mu] = true; },
        [&chosen, position] {
          std::size_t mu = 0;
          for (std::size_t passed = 0; mu < 4 && (!chosen[mu] || passed++ < position);) ++mu;
          return mu;
        });
  };
  return sequence(
      {0, 4}, [](std::size_t) {}, [&chosen] { return std::count(chosen.begin(), chosen.end(), true); },
      element, [element] { return element(0).shape(); });
}

Binding lattice_keys(Input& input) {
  LatticeSettings& lattice = input.lattice;
  return mapping({
      Key("size", lattice_size(lattice.size), "Extents in x, y, z and t, all even.").required(),
      Key("ranks", automatic(lattice.ranks, extents),
          "Ranks along x, y, z and t. Each rank's extents must be even."),
      Key("theta", tuple(input.hmc.theta, [](double& angle) { return real(angle); }),
          "The quarks' boundary angles in x, y, z and t, over pi: 0 is periodic, 1 antiperiodic."),
      Key("self_halo", direction_set(lattice.self_halo),
          "Directions in which a lone rank exchanges halos with itself, to test or time that path."),
  });
}

Binding multigrid_keys(MultigridSettings& m) {
  constexpr Bounds coarse_levels{0, 3};
  return mapping({
      Key("blocks", list(m.blocks, coarse_levels, extents),
          "Extents of an aggregate in x, y, z and t, for each coarse level. If empty, they follow from the "
          "lattice."),
      Key("vectors", list(m.vectors, coarse_levels, [](int& n) { return integer(n, 1, 128); }),
          "Near-null vectors for each coarse level. If empty, they follow from the lattice."),
      Key("coarse_mu_factor", automatic(m.coarse_mu_factor, [](double& f) { return real(f, positive); }),
          "Multiplies the twisted mass on the coarsest level."),
  });
}

Binding solver_keys(Input& input) {
  std::vector<Key> keys = basic_solver_keys(input.solver);
  MultigridSettings& m = input.hmc.multigrid;
  keys.push_back(Key("multigrid", multigrid_keys(m), "The multigrid hierarchy.").written_if([&m] {
    MultigridSettings defaults;
    return yaml_line(multigrid_keys(m).write()) != yaml_line(multigrid_keys(defaults).write());
  }));
  return mapping(keys);
}

Binding start_keys(Start& start, const std::filesystem::path& folder) {
  const auto set_file = [&start, folder](const Node& node) {
    start.kind = StartKind::file;
    start.file = folder / node.text;
  };
  return either(
      choice<StartKind>(start.kind, {{"hot", StartKind::hot}, {"cold", StartKind::cold}}),
      Node::Kind::mapping,
      mapping({Key("file", text("a path", set_file, [&start] { return start.file.string(); }),
                   "An ILDG, SciDAC, NERSC, openQCD or MILC file, relative to the folder of the input.")
                   .required(),
               Key("tile", flag(start.tile), "Repeat a smaller field periodically to fill the lattice.")}),
      [&start] { return start.kind == StartKind::file; });
}

Binding wall_time(double& seconds) {
  constexpr const char* forms = R"(a time such as "24:00:00", "1-12:00:00", 24h, 90m or 30s)";
  const auto set = [&seconds](const Node& node) {
    const std::optional<double> duration = to_seconds(node.text);
    if (!duration) refuse_shape(node, {.words = {forms}});
    seconds = *duration;
  };
  return text(forms, set, [&seconds] { return duration_text(seconds); });
}

Binding ensemble_name(std::string& name) {
  constexpr const char* form = "letters, digits and . _ - /";
  const auto set = [&name](const Node& node) {
    const auto allowed = [](char c) { return is_name({&c, 1}) || c == '.' || c == '/'; };
    if (!std::all_of(node.text.begin(), node.text.end(), allowed)) refuse_shape(node, {.words = {form}});
    name = node.text;
  };
  return text(form, set, [&name] { return name; });
}

Binding series_name(std::string& name) {
  constexpr const char* form = "a name of letters, digits, _ and -";
  const auto set = [&name](const Node& node) {
    if (!is_name(node.text)) refuse_shape(node, {.words = {form}});
    name = node.text;
  };
  return text(form, set, [&name] { return name; });
}

Binding run_keys(RunSettings& run, RandomSettings& random, const std::filesystem::path& folder) {
  // It stands for two keys that are read before it, and the resolved input shows those.
  const auto branch = [&run, folder](const Node& node) {
    run.start = {StartKind::file, folder / node.text};
    run.thermalise = 0;
  };
  return mapping({
      Key("trajectories", integer(run.trajectories, 0, max_trajectory),
          "The length of the whole chain, not of one job, counted from first_trajectory."),
      Key("start", start_keys(run.start, folder), "The field that a new chain starts from."),
      Key("seed", integer(random.seed), "Below 2^31 for ranlux. Give each chain its own."),
      Key("generator",
          choice<Generator>(random.generator, {{"philox", Generator::philox}, {"ranlux", Generator::ranlux}}),
          "philox is counter-based; ranlux gives tmLQCD's stream."),
      Key("ranlux_level", integer(random.ranlux_level, 1, 2), "tmLQCD's RanluxdLevel. philox ignores it.")
          .written_if([&random] { return random.generator == Generator::ranlux; }),
      Key("ranlux_grid", extents(random.ranlux_grid),
          "tmLQCD's ranks along x, y, z and t, each with its own stream. philox ignores it.")
          .written_if(
              [&random] { return random.generator == Generator::ranlux && volume(random.ranlux_grid) > 1; }),
      Key("first_trajectory", integer(run.first_trajectory, 0, max_trajectory),
          "The number of the first trajectory."),
      Key("thermalise", integer(run.thermalise, 0, max_trajectory),
          "Trajectories numbered below this skip the accept step."),
      Key("branch_from", text("a path", branch, [] { return ""; }),
          "A thermalised configuration for a replica or a scan to start from. It replaces start, and sets "
          "thermalise to 0.")
          .otherwise("none")
          .written_if([] { return false; }),
      Key("save_every", integer(run.save_every, 0), "Keep conf.NNNN where this divides NNNN; 0 keeps none."),
      Key("save_precision", choice<int>(run.save_precision, {{"32", 32}, {"64", 64}}),
          "Bits in conf.NNNN. Checkpoints have 64."),
      Key("checkpoint_every", integer(run.checkpoint_every, 0),
          "Trajectories between checkpoints; 0 leaves those of the start, each conf.NNNN and each job's "
          "end."),
      Key("wall_time", automatic(run.wall_time, wall_time),
          "A job stops before it has run this long, and in any case before the end of its SLURM job."),
      Key("ensemble", ensemble_name(run.ensemble), "Names the ensemble in the logical file names."),
      Key("series", series_name(run.series), "Names this replica in the logical file names and in QCDml.")
          .otherwise("none")
          .written_if([&run] { return !run.series.empty(); }),
      Key("out_of_range",
          choice<OutOfRange>(run.out_of_range, {{"stop", OutOfRange::stop}, {"warn", OutOfRange::warn}}),
          "What follows when the spectrum leaves a rational range. While thermalising it only warns."),
  });
}

}  // namespace

Binding version_key() {
  const auto read = [](const Node& node) {
    if (to_real(node.text) != 1.0)
      refuse(node, "this release reads version 1 of the input, not " + shown(node.text));
  };
  return {read, [] { return scalar_node("1"); },
          [] {
            return Shape{.type = Shape::Type::integer, .bounds = {1, 1}};
          }};
}

Binding input_keys(Input& input, const std::filesystem::path& folder) {
  const auto makes_chain = [&input] { return input.makes_chain; };
  return mapping({
      Key("version", version_key(), "The version of this format: 1, which is also the default."),
      Key("lattice", lattice_keys(input), "The lattice and its division among ranks.").required(),
      Key("action", action_keys(input),
          "The theory, and its split into monomials. Required, except by measure.")
          .required_if(makes_chain, for_chain)
          .written_if([&input] { return input.makes_chain || !input.quarks.empty(); }),
      Key("integrator", integrator_keys(input.hmc.integrator),
          "The molecular dynamics. Required, except by measure.")
          .required_if(makes_chain, for_chain)
          .written_if(makes_chain),
      Key("solver", solver_keys(input), "Defaults for all solves.").read_first(),
      Key("run", run_keys(input.run, input.random, folder), "The chain."),
      Key("monitor",
          monitor_keys(input.monitors, {input.lattice.size, input.quarks, input.hmc, input.solver}),
          "Measurements during the run. None of them changes the chain. Each key takes one mapping, or a "
          "list of them with a `name` each."),
  });
}

}  // namespace trefoil::config
