#include "solvers/multigrid/outer_solve.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "communication/sums.h"
#include "device/launch.h"
#include "lattice/linear_algebra.h"
#include "solvers/multigrid/gcr.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

// residual = gamma_5 (b - Q x), which is that of S. Returns its norm.
double true_residual(const SchurOperator& q, const Spinor& b, const Spinor& x, Spinor& residual) {
  Spinor even = x.like(Parity::even);
  const Sums sums(2);
  q.apply(residual, x, even, {.y = &b, .weights = {.result = -1, .y = 1}, .sums = sums.slot(0)});
  multiply_by_gamma5(residual);
  return std::sqrt(sums.collect()[0]);
}

// Rounding x to double leaves a residual of this size, whatever the tolerance.
double rounding_floor(const Spinor& x) {
  return 8 * std::numeric_limits<double>::epsilon() * std::sqrt(norm2(x));
}

}  // namespace

OuterResult outer_solve(const SchurOperator& q, Hierarchy& hierarchy, const Spinor& b, Spinor& x,
                        double bound, int max_iterations, const Patience& patient) {
  Spinor residual = b.like();
  Spinor inner_residual = b.like(Precision::single);
  Spinor work = inner_residual.like();
  std::deque<Spinor> directions;  // each with its image
  const auto next = [&](std::size_t k) {
    while (directions.size() < 2 * (k + 1)) directions.push_back(inner_residual.like());
    Spinor& z = directions[2 * k];
    Spinor& image = directions[2 * k + 1];
    hierarchy.precondition(q, z, inner_residual);
    q.apply(image, z, work.reused_for(Parity::even), {.weights = schur_complement});
    return GcrDirection{rows_of(z), rows_of(image)};
  };

  hierarchy.set_masses(q);
  const double first_norm = true_residual(q, b, x, residual);
  OuterResult result{false, 0, first_norm, first_norm, INFINITY};
  while (!(result.norm <= bound)) {
    const int allowed = std::min(tuning.restart, max_iterations - result.iterations);
    if (!std::isfinite(result.norm) || allowed <= 0) return result;
    assign(inner_residual, residual, 1 / result.norm);
    const double drop = std::max(0.95 * bound / result.norm, tuning.restart_drop);
    const GcrResult cycle = gcr(rows_of(work), rows_of(inner_residual), drop, allowed, next);
    result.iterations += cycle.iterations;
    if (!std::isfinite(cycle.drop)) return result;
    assign(residual, work.reused_for(Parity::odd), result.norm);
    add(x, 1, residual);
    const double before = std::exchange(result.norm, true_residual(q, b, x, residual));
    result.rate = result.norm < before ? cycle.iterations / std::log10(before / result.norm) : INFINITY;
    if (result.norm <= bound || (result.norm > before / 2 && result.norm <= rounding_floor(x))) break;
    if (!patient(result.rate, std::log10(result.norm / bound))) return result;
  }
  result.converged = true;
  return result;
}

}  // namespace trefoil::multigrid
