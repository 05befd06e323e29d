#include "solvers/multigrid/gcr.h"

#include <cmath>
#include <complex>
#include <vector>

#include "communication/sums.h"
#include "solvers/multigrid/gcr_kernels.h"

namespace trefoil {
namespace {

using Number = std::complex<double>;

struct Multiple {
  Number factor;
  VectorRows field;
};

// An item is a fine site, or one chunk of a coarse site. Neither depends on the ranks.
VectorRows as_items(const VectorRows& v) {
  return v.tile_bits > 0 ? VectorRows{v.data, v.chunks, 0, v.count, v.tile_bits}
                         : VectorRows{v.data, 1, 0, v.count * v.chunks, 0};
}

// others[i]^+ x
std::vector<Number> overlaps(std::span<const VectorRows> others, const VectorRows& x) {
  const int count = static_cast<int>(others.size());
  const Sums sums(2 * (count + Overlaps::width - 1));
  for (int first = 0; first < count; first += Overlaps::width) {
    Overlaps kernel{as_items(x), {}};
    for (int i = 0; i < Overlaps::width; ++i)
      kernel.others[i] = first + i < count ? others[first + i].data : x.data;
    launch(kernel, kernel.x.count, sums.slot(2 * first));
  }
  const auto totals = sums.collect();
  std::vector<Number> result(count);
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = {totals[2 * i], totals[2 * i + 1]};
  return result;
}

// `out` may be the first field. `norm2` gains the squared norm of the result.
void set_to_sum(const VectorRows& out, std::span<const Multiple> terms, std::int64_t* norm2 = nullptr) {
  LinearCombination kernel{as_items(out), 0, {}, {}};
  for (const auto& [factor, field] : terms) {
    if (kernel.count == LinearCombination::width) {
      launch(kernel, kernel.out.count);
      kernel = {kernel.out, 1, {out.data}, {{{1, 0}}}};
    }
    kernel.fields[kernel.count] = field.data;
    kernel.factors[kernel.count++] = {static_cast<float>(factor.real()), static_cast<float>(factor.imag())};
  }
  launch(kernel, kernel.out.count, norm2);
}

}  // namespace

// The images are made orthogonal; the directions stay as they are, and a triangular system relates the two.
GcrResult gcr(const VectorRows& solution, const VectorRows& residual, double drop, int max_iterations,
              const std::function<GcrDirection(int)>& next) {
  std::vector<Multiple> steps;
  std::vector<VectorRows> images;
  std::vector<double> image_norms2;
  std::vector<std::vector<Number>> projections;
  double first_norm2 = 0;
  double reached = 1;
  int k = 0;
  for (; k < max_iterations && reached > drop; ++k) {
    const auto [direction, image] = next(k);
    images.push_back(image);
    images.push_back(residual);
    std::vector<Number> beta = overlaps(images, image);
    images.pop_back();

    std::vector<Multiple> remainder{{1, image}};
    double remainder2 = beta[k].real();
    for (int i = 0; i < k; ++i) {
      remainder2 -= std::norm(beta[i]) / image_norms2[i];
      beta[i] /= image_norms2[i];
      remainder.push_back({-beta[i], images[i]});
    }
    if (!std::isfinite(remainder2)) reached = NAN;
    // Single precision leaves nothing of an image so close to the earlier ones.
    if (!(remainder2 > 1e-6 * beta[k].real())) break;
    const Number alpha = std::conj(beta[k + 1]) / remainder2;

    const Sums sums(2);
    if (k > 0) set_to_sum(image, remainder, sums.slot(0));
    set_to_sum(residual, std::array<Multiple, 2>{{{1, residual}, {-alpha, image}}}, sums.slot(1));
    const auto norms2 = sums.collect();
    image_norms2.push_back(k > 0 ? norms2[0] : remainder2);
    if (k == 0) first_norm2 = norms2[1] + std::norm(alpha) * remainder2;
    reached = std::sqrt(norms2[1] / first_norm2);
    steps.push_back({alpha, direction});
    projections.push_back(std::move(beta));
  }
  for (int j = k - 1; j > 0; --j) {
    for (int i = 0; i < j; ++i) steps[i].factor -= projections[j][i] * steps[j].factor;
  }
  set_to_sum(solution, steps);
  return {k, reached};
}

void subtract(const VectorRows& x, const VectorRows& y) {
  set_to_sum(x, std::array<Multiple, 2>{{{1, x}, {-1, y}}});
}

bool orthonormalise(std::span<const VectorRows> vectors) {
  for (std::size_t k = 0; k < vectors.size(); ++k) {
    const VectorRows& v = vectors[k];
    std::vector<Multiple> remainder{{1, v}};
    if (k > 0) {
      const auto beta = overlaps(vectors.first(k), v);
      for (std::size_t i = 0; i < k; ++i) remainder.push_back({-beta[i], vectors[i]});
    }
    const Sums sums(1);
    set_to_sum(v, remainder, sums.slot(0));
    const double norm2 = sums.collect()[0];
    if (!std::isnormal(norm2)) return false;
    set_to_sum(v, std::array<Multiple, 1>{{{1 / std::sqrt(norm2), v}}});
  }
  return true;
}

}  // namespace trefoil
