// tmLQCD's process grid, on which its random numbers depend unless ReproduceRandomNumbers is yes.
#include <fmt/ranges.h>

#include "config/tmlqcd/conversion.h"

namespace trefoil::config::tmlqcd {

void convert_process_grid(const Script& script, std::optional<int> ranks, Input& input, Notes& notes) {
  constexpr const char* keyword = "ReproduceRandomNumbers";
  const Block& globals = script.globals;
  if (globals.yes(keyword, true)) {
    if (ranks) notes.push_back(globals.message(keyword, "is yes, so the stream does not depend on --ranks"));
    return;
  }
  if (!ranks) {
    notes.push_back(globals.message(
        keyword,
        "the stream will be that of tmLQCD on one process. For the trajectories of a run on N MPI ranks, "
        "pass --ranks N"));
    return;
  }

  // The input states the ranks along x, y and z, and t takes the rest.
  Extents& grid = input.random.ranlux_grid;
  grid[time_direction] = *ranks;
  for (int mu = 0; mu < time_direction; ++mu) {
    const std::string procs = fmt::format("Nr{}Procs", "XYZ"[mu]);
    grid[mu] = globals.integer(procs, 1);
    if (grid[mu] == 0) {
      globals.refuse(procs,
                     "0 leaves the choice to the MPI library; put in what tmLQCD printed at its start");
    }
    if (grid[time_direction] % grid[mu] != 0) {
      globals.refuse(procs,
                     fmt::format("--ranks {} is no multiple of NrXProcs * NrYProcs * NrZProcs", *ranks));
    }
    grid[time_direction] /= grid[mu];
  }
  const std::string result =
      fmt::format("--ranks {} gives {} ranks along x, y, z and t", *ranks, fmt::join(grid, ", "));
  if (const auto flaw = ranlux_grid_flaw(grid, input.lattice.size)) {
    globals.refuse(keyword, fmt::format("{}, but {}", result, *flaw));
  }
  notes.push_back(globals.message(
      keyword, result + ", and the stream will be tmLQCD's on that grid (which tmLQCD prints with t first)"));
}

}  // namespace trefoil::config::tmlqcd
