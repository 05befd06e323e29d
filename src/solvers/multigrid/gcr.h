// Flexible generalised conjugate residuals in single precision, on any multigrid level.
#pragma once

#include <functional>
#include <span>

#include "solvers/multigrid/rows.h"

namespace trefoil {

struct GcrDirection {
  VectorRows direction;  // the preconditioner, applied to the residual
  VectorRows image;      // the operator, applied to `direction`
};

struct GcrResult {
  int iterations;
  double drop;  // of the iterated residual's norm; not a number after a breakdown
};

// One cycle without restart, until the residual has fallen by `drop`. It updates `residual` and overwrites
// `solution`. `next(k)` makes direction k from `residual`, in fields that must outlive the call.
GcrResult gcr(const VectorRows& solution, const VectorRows& residual, double drop, int max_iterations,
              const std::function<GcrDirection(int)>& next);

// x -= y
void subtract(const VectorRows& x, const VectorRows& y);

// By Gram and Schmidt, over all ranks. False if the vectors are not independent, or not numbers.
bool orthonormalise(std::span<const VectorRows> vectors);

}  // namespace trefoil
