#include "solvers/work_space.h"

#include "solvers/cg_kernels.h"
#include "solvers/lanczos.h"
#include "solvers/multigrid/multigrid.h"
#include "solvers/quark_solver.h"

namespace trefoil {
namespace {

// The inner iterations, and the true residual with the two fields that it is computed through.
WorkSpace cg_space(const RankShape& rank, int flavours, Precision inner) {
  return {
      .passing = (cg_ring_size + 3) * rank.spinor_bytes(flavours, inner) + 3 * rank.spinor_bytes(flavours),
      .precisions = {Precision::full, inner}};
}

}  // namespace

void WorkSpace::include(const WorkSpace& other) {
  passing = std::max(passing, other.passing);
  precisions.insert(other.precisions.begin(), other.precisions.end());
  multigrid = multigrid || other.multigrid;
}

WorkSpace solve_space(const RankShape& rank, const DiracParameters& quark, const SolverSettings& settings,
                      int batch) {
  if (!uses_multigrid(settings.method, quark, rank.partition.global, rank.gpu))
    return cg_space(rank, quark.flavours, settings.inner_precision(rank.gpu))
        .holding(2 * rank.spinor_bytes(quark.flavours));
  const int width = std::min(batch, multigrid::widest_batch);
  const multigrid::Layout layout = multigrid::choose_layout(rank.partition, rank.multigrid);
  return {.passing = multigrid::Multigrid::solve_bytes(rank.partition, layout, width) +
                     2 * width * rank.spinor_bytes(),
          .precisions = {Precision::full, Precision::single, Precision::half},
          .multigrid = true};
}

WorkSpace propagator_space(const RankShape& rank, const DiracParameters& quark,
                           const SolverSettings& settings, int batch) {
  const WorkSpace odd = solve_space(rank, quark, settings, batch);
  return odd.holding((odd.multigrid ? std::min(batch, multigrid::widest_batch) : 1) *
                     rank.spinor_bytes(quark.flavours));
}

// The solutions, with either the Lanczos process and a direction for each pole, or the CG that refines them.
WorkSpace multi_shift_space(const RankShape& rank, const DiracParameters& quark,
                            const SolverSettings& settings, int poles) {
  const Precision inner = settings.inner_precision(rank.gpu);
  const Precision start = inner == Precision::full ? Precision::full : Precision::single;
  WorkSpace space =
      lanczos_space(rank, quark.flavours, start).holding(poles * rank.spinor_bytes(quark.flavours, start));
  space.include(cg_space(rank, quark.flavours, inner));
  return space.holding(poles * rank.spinor_bytes(quark.flavours));
}

WorkSpace lanczos_space(const RankShape& rank, int flavours, Precision precision) {
  return {.passing = (Lanczos::ring_size(precision) + 2) * rank.spinor_bytes(flavours, precision),
          .precisions = {Precision::full, precision}};
}

}  // namespace trefoil
