// Small dense complex matrices for the reference implementation.
#pragma once

#include <complex>
#include <initializer_list>
#include <vector>

namespace trefoil::reference {

using Complex = std::complex<double>;
using Vector = std::vector<Complex>;

class Matrix {
 public:
  explicit Matrix(int size = 0, Complex diagonal = 0);
  Matrix(std::initializer_list<std::initializer_list<Complex>> rows);

  int size() const { return size_; }
  Complex& operator()(int row, int column) { return entries_[row * size_ + column]; }
  Complex operator()(int row, int column) const { return entries_[row * size_ + column]; }

 private:
  int size_;
  Vector entries_;
};

Matrix operator+(Matrix a, const Matrix& b);
Matrix operator-(const Matrix& a, const Matrix& b);
Matrix operator*(Complex factor, Matrix a);
Matrix operator*(const Matrix& a, const Matrix& b);
Vector operator*(const Matrix& a, const Vector& v);
Matrix dagger(const Matrix& a);
Matrix inverse(Matrix a);
Complex trace(const Matrix& a);
double norm(const Matrix& a);  // Frobenius
Matrix exponential(const Matrix& a);
Matrix kronecker(const Matrix& slow, const Matrix& fast);

// lambda_1 to lambda_8 for a = 0 to 7.
Matrix gell_mann(int a);

}  // namespace trefoil::reference
