#include "analysis/observables/heavy_light.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

namespace trefoil::analysis {
namespace {

constexpr std::size_t matrix_size = 16;
constexpr double clear_overlap = 0.6;
constexpr double errors_in_a_signal = 5;

class Pencil {
 public:
  Pencil(std::span<const Derived> matrices, int reference)
      : matrices_(matrices), reference_(reference), metric_(matrix(reference)) {}

  bool is_positive() const { return metric_.allFinite() && metric_.llt().info() == Eigen::Success; }

  // A column for each level, the lightest first, with v^T C(d0) v = 1.
  Eigen::Matrix4d vectors(int distance) const {
    const Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::Matrix4d> solver(matrix(distance), metric_);
    return solver.eigenvectors().rowwise().reverse();
  }

  // How much of a state's overlap with the four operators lies along P0 + sign S1.
  double share_along(const Eigen::Vector4d& vector, double sign) const {
    const Eigen::Vector4d overlaps = metric_ * vector;
    return std::pow(overlaps[0] + sign * overlaps[3], 2) / (2 * overlaps.squaredNorm());
  }

  // The level is followed by its vector, since noise reorders the small eigenvalues.
  std::vector<Derived> eigenvalues(const Eigen::Vector4d& guide) const {
    std::vector<Derived> level;
    for (int distance = 0; distance < std::ssize(matrices_) / std::ssize(metric_); ++distance) {
      const Eigen::Matrix4d candidates = vectors(distance);
      Eigen::Index closest = 0;
      (candidates.transpose() * metric_ * guide).cwiseAbs().maxCoeff(&closest);
      level.push_back(eigenvalue(distance, candidates.col(closest)));
    }
    return level;
  }

 private:
  std::span<const Derived> entries(int distance) const {
    return matrices_.subspan(matrix_size * distance, matrix_size);
  }
  Eigen::Matrix4d matrix(int distance) const { return Eigen::Matrix4d(values_of(entries(distance)).data()); }

  // To first order a change of the vector does not move it.
  Derived eigenvalue(int distance, const Eigen::Vector4d& vector) const {
    const Eigen::Matrix4d projector = vector * vector.transpose();
    const std::span factors(projector.data(), matrix_size);
    return ratio(linear_combination(entries(distance), factors),
                 linear_combination(entries(reference_), factors));
  }

  std::span<const Derived> matrices_;
  int reference_;
  Eigen::Matrix4d metric_;
};

HeavyLightLevels levels_of(const Pencil& pencil, int reference) {
  const Eigen::Matrix4d vectors = pencil.vectors(reference + 1);
  const auto charm_share = [&](int level) { return pencil.share_along(vectors.col(level), -1); };
  const int likeliest = std::ranges::max(std::array{1, 2, 3}, {}, charm_share);
  HeavyLightLevels levels;
  levels.reference = reference;
  levels.are_identified =
      pencil.share_along(vectors.col(0), 1) > clear_overlap && charm_share(likeliest) > clear_overlap;
  if (levels.are_identified) levels.d_meson_level = likeliest;
  levels.kaon = pencil.eigenvalues(vectors.col(0));
  levels.d_meson = pencil.eigenvalues(vectors.col(levels.d_meson_level));
  return levels;
}

}  // namespace

std::optional<HeavyLightLevels> separate_levels(std::span<const Derived> matrices) {
  const int half = static_cast<int>(matrices.size() / matrix_size) - 1;
  for (int reference = std::max(half / 8, 1); reference >= 1 && reference < half; --reference) {
    const Pencil pencil(matrices, reference);
    if (pencil.is_positive()) return levels_of(pencil, reference);
  }
  return std::nullopt;
}

Plateau d_meson_plateau(const HeavyLightLevels& levels) {
  const std::vector<Derived>& level = levels.d_meson;
  const int half = static_cast<int>(level.size()) - 1;
  const int latest = std::min(half, std::max(half / 2, levels.reference + 3));
  const auto has_signal = [&](int d) {
    const Estimate point = estimate(level[d]);
    return point.value > 0 && point.value < level[d - 1].value &&
           !(point.value < errors_in_a_signal * point.error);
  };
  int last = levels.reference + 1;
  while (last < latest && has_signal(last + 1)) ++last;
  return {std::min((levels.reference + last + 1) / 2, last - 1), last};
}

}  // namespace trefoil::analysis
