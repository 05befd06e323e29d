#include "run/resources.h"

#include "hmc/hmc.h"
#include "lattice/process_grid.h"
#include "solvers/multigrid/layout.h"

namespace trefoil {
namespace {

// A monitor that solves needs what a determinant of its quark does.
HmcSpec with_monitor_solves(const Input& input) {
  HmcSpec spec = input.hmc;
  for (const auto& monitor : input.monitors) {
    for (const MonitorSolve& solve : monitor->solves()) {
      MonomialSpec& determinant = spec.monomials.emplace_back();
      determinant.quark = solve.quark;
      determinant.solver = solve.settings;
    }
  }
  return spec;
}

}  // namespace

Extents block_to_fit(const Input& input, int ranks) {
  constexpr Extents any{1, 1, 1, 1};
  const Extents& size = input.lattice.size;
  if (input.lattice.ranks || !uses_multigrid(with_monitor_solves(input), size)) return any;
  const Extents aggregate = multigrid::choose_layout({size}, input.hmc.multigrid).aggregate();
  return fitting_grids({.global = size, .ranks = ranks, .block = aggregate}).empty() ? any : aggregate;
}

std::size_t estimate_memory(const Input& input, const Partition& partition) {
  return estimate_memory(with_monitor_solves(input), partition);
}

std::size_t estimate_field_memory(const Input& input, const Partition& partition) {
  const std::size_t next_to_no_fields = estimate_memory(HmcSpec{}, Partition{{2, 2, 2, 2}});
  return estimate_memory(input, partition) - next_to_no_fields;
}

}  // namespace trefoil
