#include <algorithm>

#include "dirac/dirac_fields.h"
#include "dirac/fermion_force.h"
#include "hmc/hmc.h"
#include "hmc/term_type.h"
#include "solvers/multigrid/multigrid.h"
#include "solvers/quark_solver.h"

namespace trefoil {
namespace {

// The CUDA runtime and the kernels' code.
constexpr std::size_t runtime_bytes = std::size_t{640} << 20;

}  // namespace

bool uses_multigrid(const HmcSpec& spec, const Extents& lattice) {
  const Geometry geometry = make_geometry(Partition{{2, 2, 2, 2}});  // the operators do not depend on it
  return std::ranges::any_of(spec.monomials, [&](const MonomialSpec& m) {
    return std::ranges::any_of(m.type->work_space(m, geometry).operators, [&](const DiracParameters& q) {
      return uses_multigrid(m.solver.method, q, lattice, true);
    });
  });
}

std::size_t estimate_memory(const HmcSpec& spec, const Partition& partition) {
  const Geometry geometry = make_geometry(partition);
  const bool gradient = std::ranges::any_of(
      spec.integrator.levels, [](const IntegratorLevel& level) { return level.scheme == Scheme::two_mn_fg; });
  const std::size_t links = LinkView::Storage::bytes(geometry.extended_volume());
  // The links, the start field, and a copy for a force gradient.
  std::size_t bytes =
      runtime_bytes + (gradient ? 3 : 2) * links + MomentumView::Storage::bytes(geometry.volume());
  for (const std::size_t face : halo_capacities(geometry)) bytes += 3 * face;
  if (spec.monomials.empty()) return bytes;

  for (const Precision precision : {Precision::full, Precision::single, Precision::half}) {
    bytes += DiracFields::bytes(geometry.half_volume(), precision);
  }
  std::size_t work_space = 0;
  for (const MonomialSpec& term : terms_of(spec)) {
    const WorkSpace needs = term.type->work_space(term, geometry);
    bytes += needs.kept;
    work_space = std::max(work_space, needs.passing);
  }
  if (uses_multigrid(spec, partition.global)) {
    using multigrid::Multigrid;
    bytes += Multigrid::kept_bytes(partition, multigrid::choose_layout(partition, spec.multigrid));
    work_space = std::max(work_space, Multigrid::solve_bytes(
                                          partition, multigrid::choose_layout(partition, spec.multigrid), 2));
  }
  return bytes + FermionForce::bytes(geometry) + work_space;
}

}  // namespace trefoil
