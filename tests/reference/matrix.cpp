#include "reference/matrix.h"

#include <cmath>
#include <utility>

namespace trefoil::reference {

Matrix::Matrix(int size, Complex diagonal) : size_(size), entries_(static_cast<std::size_t>(size) * size) {
  for (int i = 0; i < size; ++i) (*this)(i, i) = diagonal;
}

Matrix::Matrix(std::initializer_list<std::initializer_list<Complex>> rows)
    : size_(static_cast<int>(rows.size())) {
  for (const auto& row : rows) entries_.insert(entries_.end(), row);
}

Matrix operator+(Matrix a, const Matrix& b) {
  for (int i = 0; i < a.size(); ++i) {
    for (int j = 0; j < a.size(); ++j) a(i, j) += b(i, j);
  }
  return a;
}

Matrix operator-(const Matrix& a, const Matrix& b) { return a + -1.0 * b; }

Matrix operator*(Complex factor, Matrix a) {
  for (int i = 0; i < a.size(); ++i) {
    for (int j = 0; j < a.size(); ++j) a(i, j) *= factor;
  }
  return a;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product(a.size());
  for (int i = 0; i < a.size(); ++i) {
    for (int k = 0; k < a.size(); ++k) {
      for (int j = 0; j < a.size(); ++j) product(i, j) += a(i, k) * b(k, j);
    }
  }
  return product;
}

Vector operator*(const Matrix& a, const Vector& v) {
  Vector product(v.size());
  for (int i = 0; i < a.size(); ++i) {
    for (int j = 0; j < a.size(); ++j) product[i] += a(i, j) * v[j];
  }
  return product;
}

Matrix dagger(const Matrix& a) {
  Matrix result(a.size());
  for (int i = 0; i < a.size(); ++i) {
    for (int j = 0; j < a.size(); ++j) result(i, j) = std::conj(a(j, i));
  }
  return result;
}

// Gauss-Jordan elimination with row pivoting.
Matrix inverse(Matrix a) {
  const int n = a.size();
  Matrix result(n, 1);
  for (int k = 0; k < n; ++k) {
    int best = k;
    for (int i = k; i < n; ++i) {
      if (std::norm(a(i, k)) > std::norm(a(best, k))) best = i;
    }
    const Complex scale = 1.0 / a(best, k);
    for (Matrix* m : {&a, &result}) {
      for (int j = 0; j < n; ++j) {
        std::swap((*m)(k, j), (*m)(best, j));
        (*m)(k, j) *= scale;
      }
    }
    for (int i = 0; i < n; ++i) {
      const Complex factor = a(i, k);
      for (int j = 0; j < n && i != k; ++j) {
        a(i, j) -= factor * a(k, j);
        result(i, j) -= factor * result(k, j);
      }
    }
  }
  return result;
}

Complex trace(const Matrix& a) {
  Complex sum = 0;
  for (int i = 0; i < a.size(); ++i) sum += a(i, i);
  return sum;
}

double norm(const Matrix& a) { return std::sqrt(trace(dagger(a) * a).real()); }

// Taylor series, after halving the argument until its norm is below 1.
Matrix exponential(const Matrix& a) {
  int halvings = 0;
  std::frexp(1 + norm(a), &halvings);
  const Matrix one(a.size(), 1);
  Matrix result = one;
  for (int k = 20; k > 0; --k) result = one + std::ldexp(1.0 / k, -halvings) * (a * result);
  for (int i = 0; i < halvings; ++i) result = result * result;
  return result;
}

Matrix kronecker(const Matrix& slow, const Matrix& fast) {
  const int n = fast.size();
  Matrix result(slow.size() * n);
  for (int i = 0; i < result.size(); ++i) {
    for (int j = 0; j < result.size(); ++j) result(i, j) = slow(i / n, j / n) * fast(i % n, j % n);
  }
  return result;
}

Matrix gell_mann(int a) {
  const Complex i(0, 1);
  const double s = 1 / std::sqrt(3.0);
  const std::vector<Matrix> lambda{
      {{0, 1, 0}, {1, 0, 0}, {0, 0, 0}},  {{0, -i, 0}, {i, 0, 0}, {0, 0, 0}},
      {{1, 0, 0}, {0, -1, 0}, {0, 0, 0}}, {{0, 0, 1}, {0, 0, 0}, {1, 0, 0}},
      {{0, 0, -i}, {0, 0, 0}, {i, 0, 0}}, {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}},
      {{0, 0, 0}, {0, 0, -i}, {0, i, 0}}, {{s, 0, 0}, {0, s, 0}, {0, 0, -2 * s}}};
  return lambda.at(a);
}

}  // namespace trefoil::reference
