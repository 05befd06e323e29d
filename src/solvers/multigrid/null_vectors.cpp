#include "solvers/multigrid/null_vectors.h"

#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "solvers/lanczos.h"
#include "solvers/multigrid/gcr.h"
#include "solvers/multigrid/noise_kernel.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

// Above the largest eigenvalue of Q^2, with room for the links to change.
double spectrum_end(const SchurOperator& q, const Spinor& noise) {
  Spinor start = noise.like(Precision::full);
  assign(start, noise);
  Lanczos lanczos(q, start, std::sqrt(norm2(start)), Precision::single);
  while (lanczos.steps() < 32) lanczos.advance();
  return 1.1 * lanczos.matrix().extreme_eigenvalues().high;
}

}  // namespace

NullVectors::NullVectors(const Lattice& lattice, int count) {
  for (int i = 0; i < count; ++i) fields_.emplace_back(lattice, 1, Precision::single);
}

void NullVectors::randomise(std::int64_t trajectory, int attempt) {
  spectrum_end_.reset();
  int number = attempt * static_cast<int>(fields_.size());
  for (Spinor& field : fields_) {
    launch(NullVectorNoise{rows_of(field), field.lattice().geometry(),
                           PhiloxDraw{0, trajectory, number++, Purpose::null_vectors}},
           field.items());
  }
}

// Brakhage's recurrence for a Jacobi polynomial in Q^2, which is 1 at zero and falls as (steps |Q|)^(-2 nu).
// It needs no sums.
void NullVectors::relax(const SchurOperator& q, int steps) {
  const profile::Scope scope("multigrid relaxation");
  if (!spectrum_end_) spectrum_end_ = spectrum_end(q, fields_.front());
  Spinor pair(fields_.front().lattice(), {.precision = Precision::half, .sides = 2});
  Spinor previous = pair.like();
  Spinor half_way = pair.like();
  Spinor even = pair.like(Parity::even);
  const double nu = tuning.relaxation_order;
  for (std::size_t first = 0; first < fields_.size(); first += 2) {
    for (int side = 0; side < 2; ++side) to_half(pair, fields_[first + side], side);
    for (int k = 1; k <= steps; ++k) {
      const double common = (2 * k + 2 * nu - 1) / ((k + 2 * nu - 1) * (2 * k + 4 * nu - 1));
      const double momentum = k == 1 ? 0 : common * (k - 1) * (2 * k - 3) / (2 * k + 2 * nu - 3);
      const double weight = 4 * common * (k + nu - 1) / *spectrum_end_;
      q.apply(half_way, pair, even);
      q.apply(previous, half_way, even,
              {.y = &pair,
               .z = k == 1 ? nullptr : &previous,
               .weights = {.result = -weight, .y = 1 + momentum, .z = -momentum}});
      std::swap(pair, previous);
    }
    for (int side = 0; side < 2; ++side) to_single(fields_[first + side], pair, side);
  }
  orthonormalise();
}

// v - (S + i twist gamma_5)^-1 S v = i twist (Q + i twist)^-1 v. In the first form the cycle's error is in
// proportion to S v, so it cannot spoil a good vector.
void NullVectors::improve(const SchurOperator& q, Hierarchy& hierarchy) {
  const profile::Scope scope("multigrid inverse iteration");
  DiracParameters parameters = q.parameters();
  parameters.twist = tuning.improvement_twist;
  const SchurOperator twisted(q.fields(), parameters);
  hierarchy.set_masses(twisted);
  Spinor residual = fields_.front().like();
  Spinor work = residual.like();
  for (Spinor& field : fields_) {
    q.apply(residual, field, work.reused_for(Parity::even), {.weights = schur_complement});
    hierarchy.precondition(twisted, work.reused_for(Parity::odd), residual);
    subtract(rows_of(field), rows_of(work));
  }
  orthonormalise();
}

void NullVectors::orthonormalise() {
  std::vector<VectorRows> rows;
  for (Spinor& field : fields_) rows.push_back(rows_of(field));
  spoilt_ = !trefoil::orthonormalise(rows);
}

}  // namespace trefoil::multigrid
