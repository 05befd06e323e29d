// The vector work and the scalars of GCR. The vectors of a kernel all have the shape of one VectorItems.
#pragma once

#include "device/launch.h"
#include "lattice/linear_algebra_kernels.h"
#include "solvers/multigrid/gcr.h"

namespace trefoil::multigrid {

// others[i]^+ x, and |others[0]|^2 last.
struct Overlaps {
  static constexpr int width = 4;
  static constexpr int terms = 2 * width + 1;
  static std::string name() { return "GCR overlaps"; }
  Cost cost() const { return {16.0 * items.chunks * (width + 1), 16.0 * items.chunks * width}; }

  TREFOIL_INLINE Terms<terms> operator()(int item) const {
    ComplexFloat totals[width] = {};
    float norm2 = 0;
    const std::size_t first = items.first_place(item);
    for (int c = 0; c < items.chunks; ++c) {
      const std::size_t place = first + static_cast<std::size_t>(c) * items.group;
      const FloatChunk own = x[place];
      TREFOIL_UNROLL
      for (int i = 0; i < width; ++i) {
        const FloatChunk other = others[i][place];
        totals[i] =
            mad(conj(other.values[1]), own.values[1], mad(conj(other.values[0]), own.values[0], totals[i]));
        if (i == 0) norm2 += abs2(other.values[0]) + abs2(other.values[1]);
      }
    }
    Terms<terms> values;
    TREFOIL_UNROLL
    for (int i = 0; i < 2 * width; ++i) values[i] = i % 2 == 0 ? totals[i / 2].re : totals[i / 2].im;
    values[2 * width] = norm2;
    return values;
  }

  VectorItems items;
  const FloatChunk* x;
  std::array<const FloatChunk*, width> others;
};

// Turns exact sums into numbers, and sets them back to zero. An item is a sum.
struct TotalsOfSums {
  static std::string name() { return "GCR scalars"; }
  static Cost cost() { return {.bytes = 8 * exact::words_per_slot}; }

  TREFOIL_INLINE void operator()(int item) const {
    constexpr int pairs = exact::words_per_sum / 2;
    constexpr int at_once = 6;
    Chunk<std::int64_t>* words = sums + static_cast<std::size_t>(item) * exact::replicas * pairs;
    double total = 0;
    for (int first = exact::non_finite_word / 2 / at_once * at_once; first >= 0; first -= at_once) {
      std::int64_t added[2 * at_once] = {};
      TREFOIL_UNROLL
      for (int i = 0; i < at_once * exact::replicas; ++i) {
        const Chunk<std::int64_t> pair = words[i / at_once * pairs + first + i % at_once];
        added[i % at_once * 2] += pair.values[0];
        added[i % at_once * 2 + 1] += pair.values[1];
      }
      TREFOIL_UNROLL
      for (int i = 2 * at_once - 1; i >= 0; --i) total += exact::word_value(added[i], 2 * first + i);
    }
    for (int i = 0; i < exact::replicas * pairs; ++i) words[i] = {};
    totals[item] = total;
  }

  Chunk<std::int64_t>* sums;
  double* totals;
};

struct GcrState {
  ComplexFloat projections[most_gcr_steps][most_gcr_steps];  // [k][i]: of image k on the earlier image i
  ComplexFloat lengths[most_gcr_steps];                      // of the steps along the orthogonal images
  ComplexFloat factors[most_gcr_steps];                      // of the directions in the solution
  ComplexFloat input_factors[2];          // of the old residual and the new q in the next input
  double inverse_norms2[most_gcr_steps];  // of the orthogonal images
};

// With w the new image and q_i the earlier, orthogonal ones:
//   beta_i = q_i^+ w / |q_i|^2,   q = w - sum beta_i q_i,   alpha = w^+ r / |q|^2.
// The next input is (q - r r^+ q / |r|^2) / |q|. The norms of q and of the next residual follow from
// Pythagoras. An item is a member.
struct GcrScalars {
  static std::string name() { return "GCR scalars"; }
  static Cost cost() { return {}; }

  struct Member {
    GcrState* state;
    const double* totals;  // the overlaps of w with r, itself and the q_i
    float* residuals2;
    int step;
  };

  TREFOIL_INLINE void operator()(int item) const {
    const auto [state, totals, residuals2, k] = members[item];
    const auto overlap = [numbers = totals](int i) {
      const double* pair = numbers + i / Overlaps::width * Overlaps::terms + i % Overlaps::width * 2;
      return Complex<double>{pair[0], pair[1]};
    };
    double remainder2 = overlap(1).re;
    for (int i = 0; i < k; ++i) {
      remainder2 -= abs2(overlap(2 + i)) * state->inverse_norms2[i];
      state->projections[k][i] = complex_cast<float>(state->inverse_norms2[i] * overlap(2 + i));
    }
    // Single precision leaves nothing of an image so close to the earlier ones, and the step is left out.
    constexpr double least_remainder2 = 1e-6;
    const double inverse = remainder2 > least_remainder2 * overlap(1).re ? 1 / remainder2 : 0;
    state->inverse_norms2[k] = inverse;
    state->lengths[k] = complex_cast<float>(inverse * conj(overlap(0)));
    const double residual2 = totals[2 * Overlaps::width];
    const double left2 = residual2 - inverse * abs2(overlap(0));
    const double inverse_norm = std::sqrt(inverse);
    state->input_factors[0] = inverse > 0 && residual2 > 0
                                  ? complex_cast<float>((-inverse_norm / residual2) * overlap(0))
                                  : ComplexFloat{1, 0};
    state->input_factors[1] = {static_cast<float>(inverse_norm), 0};
    residuals2[k] = static_cast<float>(residual2);
    residuals2[k + 1] = static_cast<float>(left2 < 0 ? 0 : left2);
  }

  std::array<Member, widest_batch> members;
};

// images[step] = image - sum beta_i images[i], residual -= alpha images[step], and the next input.
struct GcrUpdate {
  static std::string name() { return "GCR update"; }
  Cost cost() const { return {16.0 * items.chunks * (step + 5), 16.0 * items.chunks * (step + 1)}; }

  TREFOIL_INLINE void operator()(int item) const {
    const ComplexFloat length = -state->lengths[step];
    const ComplexFloat of_residual = state->input_factors[0];
    const ComplexFloat of_image = state->input_factors[1];
    const std::size_t first = items.first_place(item);
    for (int c = 0; c < items.chunks; c += 2) {
      const std::size_t places[2] = {first + static_cast<std::size_t>(c) * items.group,
                                     first + static_cast<std::size_t>(c + 1) * items.group};
      FloatChunk q[2] = {image[places[0]], image[places[1]]};
      const FloatChunk r[2] = {residual[places[0]], residual[places[1]]};
      for (int i = 0; i < step; ++i) {
        const ComplexFloat beta = -state->projections[step][i];
        TREFOIL_UNROLL
        for (int j = 0; j < 2; ++j) q[j] = mad(beta, images[i][places[j]], q[j]);
      }
      TREFOIL_UNROLL
      for (int j = 0; j < 2; ++j) {
        images[step][places[j]] = q[j];
        residual[places[j]] = mad(length, q[j], r[j]);
        input[places[j]] = mad(of_residual, r[j], mad(of_image, q[j], FloatChunk{}));
      }
    }
  }

  VectorItems items;
  FloatChunk* residual;
  FloatChunk* input;
  const FloatChunk* image;
  std::array<FloatChunk*, most_gcr_steps> images;
  int step;
  const GcrState* state;
};

// The directions were not made orthogonal with their images, so their factors solve a triangular system.
// An item is a member.
struct GcrFactors {
  static std::string name() { return "GCR scalars"; }
  static Cost cost() { return {}; }

  TREFOIL_INLINE void operator()(int item) const {
    GcrState& state = states[item];
    for (int i = steps - 1; i >= 0; --i) {
      ComplexFloat factor = state.lengths[i];
      for (int j = i + 1; j < steps; ++j) factor = mad(-state.projections[j][i], state.factors[j], factor);
      state.factors[i] = factor;
    }
  }

  GcrState* states;
  int steps;
};

// out = sum of factors[i] * fields[i], with its squared norm. `out` may be among the fields.
struct LinearCombination {
  static constexpr int width = 32;
  static std::string name() { return "GCR combination"; }
  Cost cost() const { return {16.0 * items.chunks * (count + 1), 16.0 * items.chunks * count}; }

  TREFOIL_INLINE Terms<1> operator()(int item) const {
    float norm2 = 0;
    const std::size_t first = items.first_place(item);
    for (int c = 0; c < items.chunks; ++c) {
      const std::size_t place = first + static_cast<std::size_t>(c) * items.group;
      FloatChunk sum{};
      for (int i = 0; i < count; ++i)
        sum = mad(device_factors != nullptr ? device_factors[i] : factors[i], fields[i][place], sum);
      out[place] = sum;
      norm2 += abs2(sum.values[0]) + abs2(sum.values[1]);
    }
    return {norm2};
  }

  VectorItems items;
  FloatChunk* out;
  int count = 0;
  std::array<const FloatChunk*, width> fields{};
  std::array<ComplexFloat, width> factors{};
  const ComplexFloat* device_factors = nullptr;  // read in place of `factors`
};

// x += unit * sum of factors[k] * directions[k], from 16 bits to double precision. An item is a site.
struct AddFineDirections {
  using View = SpinorView<Precision::half>;
  static std::string name() { return "GCR solution"; }
  Cost cost() const { return {1.0 * count * View::site_bytes + 2 * FullView::site_bytes, 120.0 * count}; }

  TREFOIL_INLINE void operator()(int site) const {
    SiteSpinor<float> step{};
    TREFOIL_NO_UNROLL
    for (int k = 0; k < count; ++k) {
      const auto direction = directions[k].load(site);
      TREFOIL_UNROLL
      for (int i = 0; i < 12; ++i) step[i] = mad(factors[k], direction[i], step[i]);
    }
    auto solution = x.load(site);
    TREFOIL_UNROLL
    for (int i = 0; i < 12; ++i) solution[i] = mad(unit, complex_cast<double>(step[i]), solution[i]);
    x.store(site, solution);
  }

  FullWriter x;
  std::array<View, most_gcr_steps> directions;
  int count;
  const ComplexFloat* factors;
  double unit;
};

}  // namespace trefoil::multigrid
