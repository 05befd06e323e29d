// The symmetric tridiagonal matrix T of a Lanczos process, on the host.
#pragma once

#include <functional>
#include <vector>

#include "solvers/solve.h"

namespace trefoil {

class Tridiagonal {
 public:
  // `off_diagonal` joins this row to the next, which is not yet part of T.
  void append(double diagonal, double off_diagonal) {
    diagonal_.push_back(diagonal);
    off_diagonal_.push_back(off_diagonal);
  }

  int size() const { return static_cast<int>(diagonal_.size()); }
  const std::vector<double>& diagonal() const { return diagonal_; }
  const std::vector<double>& off_diagonal() const { return off_diagonal_; }

  // For a T with no negative eigenvalue.
  SpectralRange extreme_eigenvalues() const;

  // f(T) e_0, in about size^2 operations.
  std::vector<double> function_column(const std::function<double(double)>& f) const;

 private:
  std::vector<double> diagonal_;
  std::vector<double> off_diagonal_;
};

// CG for a shifted system and a unit source, read off the Lanczos coefficients by the factorisation
// T + shift = L D L^T.
class ShiftedRecurrence {
 public:
  explicit ShiftedRecurrence(double shift) : shift_(shift) {}

  // The coefficients of a Follower.
  struct Update {
    double step;
    double carry;
  };
  // Takes in the next row of T.
  Update advance(const Tridiagonal& matrix);
  void catch_up(const Tridiagonal& matrix) {
    while (rows_ < matrix.size()) advance(matrix);
  }

  double residual_norm() const;
  double solution_norm() const;

 private:
  double shift_;
  int rows_ = 0;
  double fill_ = 0;  // of the next pivot
  double residual_ = 1;
  double solution2_ = 0;
  double direction2_ = 1;
  double overlap_ = 0;  // of solution and direction
};

}  // namespace trefoil
