// The twisted-clover operators with dense gamma matrices, straight from their definitions. They share no code
// with the kernels. Twisted masses are 2 kappa times the papers' values.
#pragma once

#include <array>
#include <vector>

#include "reference/fields.h"

namespace trefoil::reference {

Matrix gamma(int mu);
Matrix gamma5();

class Dirac {
 public:
  Dirac(const Links& links, double kappa, double csw, const std::array<double, 4>& theta = {0, 0, 0, 1});

  // T(x), 12 x 12 with the index 3 spin + colour.
  const Matrix& clover(int site) const { return clover_[site]; }

  // H, with kappa, on each flavour.
  Quarks hop(const Quarks& psi) const;

  // D = 1 + T + i m gamma5 - H.
  Quarks full(double m, const Quarks& psi) const;

  // Q+(rho) on an odd field. Q-(rho) is schur(-m, -rho, ...).
  Quarks schur(double m, double rho, const Quarks& odd) const;

  // Q_h on an odd doublet. Its adjoint is doublet_schur(-m_sigma, m_delta, ...).
  Quarks doublet_schur(double m_sigma, double m_delta, const Quarks& odd) const;

 private:
  // (1 + T + mass) psi or its inverse, where `mass` acts on flavour and spin.
  Quarks diagonal(const Matrix& mass, bool invert, const Quarks& psi) const;
  Quarks schur_complement(const Matrix& even_mass, const Matrix& odd_mass, const Quarks& odd) const;

  Links links_;
  std::vector<Matrix> clover_;
  std::vector<Matrix> hops_;  // [site][direction][forward, backward]
};

}  // namespace trefoil::reference
