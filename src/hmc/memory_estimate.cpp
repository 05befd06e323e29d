#include <algorithm>

#include "dirac/dirac_fields.h"
#include "dirac/fermion_force.h"
#include "hmc/hmc.h"
#include "hmc/monomial.h"
#include "solvers/cg_kernels.h"
#include "solvers/lanczos.h"
#include "solvers/multigrid/multigrid.h"

namespace trefoil {
namespace {

// The CUDA runtime and the kernels' code.
constexpr std::size_t runtime_bytes = std::size_t{640} << 20;

std::size_t spinor_bytes(const Geometry& geometry, const MonomialSpec& monomial, Precision precision) {
  return Spinor::bytes(std::size_t{monomial.quark.is_doublet ? 2U : 1U} * geometry.half_volume(), precision);
}

// The solutions, with either the Lanczos process or CG and its true residual.
std::size_t solver_bytes(const Geometry& geometry, const MonomialSpec& monomial) {
  const Precision inner = monomial.solver.precision.value_or(Precision::half);
  const std::size_t full = spinor_bytes(geometry, monomial, Precision::full);
  const std::size_t cg = 3 * full + (cg_ring_size + 5) * spinor_bytes(geometry, monomial, inner);
  if (monomial.type == MonomialType::det || monomial.type == MonomialType::ratio) return 3 * full + cg;
  const std::size_t vector = inner == Precision::full ? full : full / 2;
  if (monomial.type == MonomialType::correction)
    return 2 * full + (Lanczos::ring_size(Precision::full) + 3) * full;
  const std::size_t poles = monomial.poles[1] - monomial.poles[0] + 1;
  return poles * full + std::max(cg, (Lanczos::ring_size(inner) + 2 + poles) * vector);
}

}  // namespace

bool uses_multigrid(const HmcSpec& spec, const Extents& lattice) {
  return std::ranges::any_of(spec.monomials, [&](const MonomialSpec& m) {
    const auto by_multigrid = [&](const Quark& quark, double rho) {
      return uses_multigrid(m.solver.method, dirac_parameters(quark, rho), lattice, true);
    };
    if (m.type == MonomialType::ratio && by_multigrid(m.denominator, m.rho[1])) return true;
    return (m.type == MonomialType::det || m.type == MonomialType::ratio) && by_multigrid(m.quark, m.rho[0]);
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
  for (const MonomialSpec& monomial : spec.monomials) {
    bytes += spinor_bytes(geometry, monomial, Precision::full);
    work_space = std::max(work_space, solver_bytes(geometry, monomial));
  }
  if (uses_multigrid(spec, partition.global)) {
    using multigrid::Multigrid;
    bytes += Multigrid::kept_bytes(partition, multigrid::choose_layout(partition, spec.multigrid));
    work_space = std::max(work_space, Multigrid::solve_bytes(partition));
  }
  return bytes + FermionForce::bytes(geometry) + work_space;
}

}  // namespace trefoil
