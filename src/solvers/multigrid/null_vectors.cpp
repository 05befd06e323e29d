#include "solvers/multigrid/null_vectors.h"

#include <algorithm>

#include "dirac/dirac_fields.h"
#include "lattice/linear_algebra.h"
#include "profile/profile.h"
#include "solvers/lanczos.h"
#include "solvers/multigrid/cycle.h"
#include "solvers/multigrid/noise_kernel.h"
#include "solvers/multigrid/tuning.h"

namespace trefoil::multigrid {
namespace {

static_assert(vector_group == widest_batch);

// Above the largest eigenvalue of Q^2, with room for the links to change.
double spectrum_end(const SchurOperator& q, const Spinor& noise) {
  constexpr int steps = 32;
  constexpr double room = 1.1;
  Spinor start(noise.lattice());
  assign(start, noise);
  Lanczos lanczos(q, start, std::sqrt(norm2(start)), Precision::single);
  while (lanczos.steps() < steps) lanczos.advance();
  return room * lanczos.matrix().extreme_eigenvalues().high;
}

std::vector<Spinor> group_of_fields(const Lattice& lattice, Precision precision) {
  std::vector<Spinor> fields;
  fields.reserve(vector_group);
  for (int i = 0; i < vector_group; ++i) fields.emplace_back(lattice, 1, precision);
  return fields;
}

}  // namespace

FineVectors noise_vectors(const Lattice& lattice, int count, int attempt) {
  FineVectors vectors;
  Spinor noise(lattice, 1, Precision::single);
  for (int i = 0; i < count; ++i) {
    launch(
        NullVectorNoise{rows_of(noise), lattice.geometry(), PhiloxDraw{0, attempt, i, Purpose::null_vectors}},
        noise.items());
    if (i % 2 == 0) vectors.emplace_back(lattice, pair_shape);
    assign(vectors.back(), noise, 1, i % 2);
  }
  return vectors;
}

// Inverse iteration takes two batches in single precision and one in 16 bits. A coarsening takes the even
// half of P, and then either the vectors or a copy of the odd half.
std::size_t NullVectors::work_space(const Partition& partition, const Layout& layout) {
  const std::size_t sites = volume(partition.local()) / 2;
  const std::size_t half = Spinor::bytes(sites, Precision::half);
  const std::size_t single = Spinor::bytes(sites, Precision::single);
  const std::size_t half_basis = Transfer::basis_bytes(sites, fine_chunks, layout.levels.front().vectors);
  const std::size_t vectors = layout.most_vectors() * half;
  return std::max(
      {vectors + vector_group * (3 * single + half) + Cycle::bytes(partition, layout, vector_group),
       half_basis + vectors + 4 * single, 2 * half_basis});
}

FineVectors NullVectors::prolonged(const Lattice& lattice,
                                   const std::function<void(std::span<Spinor>)>& change) const {
  std::vector<Spinor> fields = group_of_fields(lattice, Precision::single);
  Members members;
  for (Spinor& field : fields) members.add(rows_of(field));
  FineVectors vectors;
  for (const CoarseVector& batch : restricted_) {
    hierarchy_->transfer(0).prolong(members, batch.members());
    if (change) change(fields);
    for (int i = 0; i < vector_group; ++i) {
      if (i % 2 == 0) vectors.emplace_back(lattice, pair_shape);
      assign(vectors.back(), fields[i], 1, i % 2);
    }
  }
  return vectors;
}

// Brakhage's recurrence for a Jacobi polynomial in Q^2, which is 1 at zero and falls as (steps |Q|)^(-2 nu).
// It needs no sums.
void NullVectors::apply_polynomial(const SchurOperator& q, std::span<Spinor> pairs, int steps) const {
  const profile::Scope scope("multigrid relaxation");
  Spinor previous = pairs.front().like();
  Spinor half_way = previous.like();
  Spinor even = previous.like(Parity::even);
  const double nu = tuning.relaxation_order;
  for (Spinor& pair : pairs) {
    for (int k = 1; k <= steps; ++k) {
      const double common = (2 * k + 2 * nu - 1) / ((k + 2 * nu - 1) * (2 * k + 4 * nu - 1));
      const double momentum = k == 1 ? 0 : common * (k - 1) * (2 * k - 3) / (2 * k + 2 * nu - 3);
      const double weight = 4 * common * (k + nu - 1) / spectrum_end_;
      q.apply(half_way, pair, even);
      q.apply(previous, half_way, even,
              {.y = &pair,
               .z = k == 1 ? nullptr : &previous,
               .weights = {.result = -weight, .y = 1 + momentum, .z = -momentum}});
      std::swap(pair, previous);
    }
  }
}

// P is orthonormal, so the vectors can be made so on the coarse level. That changes no aggregate's span, and
// keeps them from all turning towards the lowest mode.
void NullVectors::build(const SchurOperator& q, FineVectors vectors) {
  restricted_ = hierarchy_->build_first_level(q, std::move(vectors));
  hierarchy_->shrink();
  std::vector<FloatChunk*> each;
  for (const CoarseVector& batch : restricted_) {
    for (FloatChunk* vector : batch.members().data) each.push_back(vector);
  }
  spoilt_ = !orthonormalise({restricted_.front().rows(), hierarchy_->transfer(0).vectors()}, each);
  hierarchy_->build_deeper_levels(restricted_);
}

void NullVectors::start(const SchurOperator& q, int attempt, int relaxations) {
  FineVectors vectors = noise_vectors(q.fields().lattice(), count_, attempt);
  spectrum_end_ = spectrum_end(q, vectors.front());
  apply_polynomial(q, vectors, relaxations);
  build(q, std::move(vectors));
}

// Restriction takes the roughness out of those vectors that only the coarse levels use.
void NullVectors::relax(const SchurOperator& q, int relaxations) {
  FineVectors vectors = prolonged(q.fields().lattice(), {});
  apply_polynomial(q, std::span(vectors).first(hierarchy_->transfer(0).vectors() / 2), relaxations);
  build(q, std::move(vectors));
}

// v - (S + i twist gamma_5)^-1 S v = i twist (Q + i twist)^-1 v. In the first form the cycle's error is in
// proportion to S v, so it cannot spoil a good vector.
void NullVectors::improve(const SchurOperator& q) {
  const auto improved = [&] {
    const profile::Scope scope("multigrid inverse iteration");
    DiracParameters parameters = q.parameters();
    const Lattice& lattice = q.fields().lattice();
    parameters.twist =
        std::clamp(tuning.improvement_twist_times_sites / static_cast<double>(lattice.global_volume()),
                   tuning.improvement_twist, tuning.largest_improvement_twist);
    hierarchy_->set_twists({&parameters.twist, 1});
    const Buffer progress(sizeof(GcrProgress));
    Cycle cycle(*hierarchy_, std::vector(vector_group, SchurOperator(q.fields(), parameters)),
                progress.data<GcrProgress>());
    std::vector<Spinor> residuals = group_of_fields(lattice, Precision::single);
    std::vector<Spinor> scratch = group_of_fields(lattice, Precision::single);
    std::vector<Spinor> answers = group_of_fields(lattice, Precision::half);
    return prolonged(lattice, [&](std::span<Spinor> vectors) {
      std::vector<Cycle::Fields> fields;
      for (int i = 0; i < vector_group; ++i) {
        q.apply(residuals[i], vectors[i], scratch[i].reused_for(Parity::even), {.weights = schur_complement});
        fields.push_back({&residuals[i], &scratch[i].reused_for(Parity::odd), &answers[i]});
      }
      cycle(fields, tuning.improvement_steps);
      for (int i = 0; i < vector_group; ++i) {
        assign(scratch[i], answers[i]);
        subtract({rows_of(vectors[i]), fine_chunks}, rows_of(vectors[i]).data, rows_of(scratch[i]).data);
      }
    });
  };
  build(q, improved());
}

}  // namespace trefoil::multigrid
