#include "solvers/tridiagonal.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/errors.h"

namespace trefoil {
namespace {

// Acts on entries `row` and `row` + 1.
struct Rotation {
  int row;
  double cosine;
  double sine;

  void apply(std::vector<double>& v, double direction) const {
    const double upper = v[row];
    const double lower = v[row + 1];
    v[row] = cosine * upper + direction * sine * lower;
    v[row + 1] = cosine * lower - direction * sine * upper;
  }
};

// One implicit QR step with Wilkinson's shift, on rows `first` to `last`.
void chase_bulge(std::vector<double>& d, std::vector<double>& e, int first, int last,
                 std::vector<Rotation>& rotations) {
  const double half_gap = (d[last - 1] - d[last]) / 2;
  const double coupling = e[last - 1];
  double x = d[first] - d[last] +
             coupling * coupling / (half_gap + std::copysign(std::hypot(half_gap, coupling), half_gap));
  double bulge = e[first];
  for (int k = first; k < last; ++k) {
    const double length = std::sqrt(x * x + bulge * bulge);
    const double c = length > 0 ? x / length : 1;
    const double s = length > 0 ? bulge / length : 0;
    rotations.push_back({k, c, s});
    if (k > first) e[k - 1] = length;
    const double turn = s * (d[k + 1] - d[k]) + 2 * c * e[k];
    d[k] += s * turn;
    d[k + 1] -= s * turn;
    x = e[k] = c * turn - e[k];
    if (k + 1 < last) {
      bulge = s * e[k + 1];
      e[k + 1] *= c;
    }
  }
}

// Leaves the eigenvalues in `d`. Eigen's solver would form the eigenvectors, in size^3 operations.
std::vector<Rotation> diagonalise(std::vector<double>& d, std::vector<double> e) {
  const auto negligible = [&](int k) {
    return std::abs(e[k]) <= std::numeric_limits<double>::epsilon() * (std::abs(d[k]) + std::abs(d[k + 1]));
  };
  std::vector<Rotation> rotations;
  rotations.reserve(3 * d.size() * d.size() / 2);
  std::size_t steps_left = 30 * d.size();
  for (int last = static_cast<int>(d.size()) - 1; last > 0;) {
    int first = last;
    while (first > 0 && !negligible(first - 1)) --first;
    if (first == last) {
      --last;
    } else {
      if (steps_left-- == 0) throw NumericalError("the Lanczos matrix cannot be diagonalised");
      chase_bulge(d, e, first, last, rotations);
    }
  }
  return rotations;
}

}  // namespace

// By bisection: the negative pivots of T - x count the eigenvalues below x.
SpectralRange Tridiagonal::extreme_eigenvalues() const {
  const auto eigenvalue = [this](int index) {
    double low = 0;
    double high = 4 * std::ranges::max(diagonal_);
    for (int halving = 0; halving < 100 && high - low > 1e-12 * high; ++halving) {
      const double middle = (low + high) / 2;
      int below = 0;
      double fill = 0;
      for (int j = 0; j < size(); ++j) {
        const double pivot = diagonal_[j] - middle - fill;
        below += pivot < 0 ? 1 : 0;
        fill = off_diagonal_[j] * off_diagonal_[j] / pivot;
      }
      (below > index ? high : low) = middle;
    }
    return high;
  };
  return {eigenvalue(0), eigenvalue(size() - 1)};
}

std::vector<double> Tridiagonal::function_column(const std::function<double(double)>& f) const {
  std::vector<double> eigenvalues = diagonal_;
  const auto rotations = diagonalise(eigenvalues, off_diagonal_);
  std::vector<double> column(size());
  column.front() = 1;
  for (const Rotation& rotation : rotations) rotation.apply(column, 1);
  for (int j = 0; j < size(); ++j) column[j] = column[j] == 0 ? 0 : column[j] * f(eigenvalues[j]);
  std::for_each(rotations.rbegin(), rotations.rend(),
                [&](const Rotation& rotation) { rotation.apply(column, -1); });
  return column;
}

ShiftedRecurrence::Update ShiftedRecurrence::advance(const Tridiagonal& matrix) {
  const double pivot = matrix.diagonal()[rows_] + shift_ - fill_;
  const double coupling = matrix.off_diagonal()[rows_++];
  if (residual_ == 0) return {0, 0};
  const Update update{residual_ / pivot, coupling / pivot};
  fill_ = update.carry * coupling;
  residual_ *= -update.carry;
  solution2_ += update.step * (2 * overlap_ + update.step * direction2_);
  overlap_ = -update.carry * (overlap_ + update.step * direction2_);
  direction2_ = 1 + update.carry * update.carry * direction2_;
  return update;
}

double ShiftedRecurrence::residual_norm() const { return std::abs(residual_); }

double ShiftedRecurrence::solution_norm() const { return std::sqrt(solution2_); }

}  // namespace trefoil
