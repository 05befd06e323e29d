#include "reference/dirac.h"

#include <numbers>

namespace trefoil::reference {
namespace {

constexpr Complex imaginary(0, 1);

Matrix pauli(int k) {
  if (k == 1) return {{0, 1}, {1, 0}};
  if (k == 2) return {{0, -imaginary}, {imaginary, 0}};
  return {{1, 0}, {0, -1}};
}

Quarks subtract(Quarks a, const Quarks& b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] -= b[k];
  return a;
}

}  // namespace

Matrix gamma(int mu) {
  return mu == time_direction ? kronecker(-1.0 * pauli(1), Matrix(2, 1)) : kronecker(pauli(2), pauli(mu + 1));
}

Matrix gamma5() { return gamma(time_direction) * gamma(0) * gamma(1) * gamma(2); }

Dirac::Dirac(const Links& links, double kappa, double csw, const std::array<double, 4>& theta)
    : links_(links) {
  for (int site = 0; site < links.sites(); ++site) {
    Matrix term(12);
    for (int mu = 0; mu < 4; ++mu) {
      for (int nu = mu + 1; nu < 4; ++nu) {
        const Matrix leaves = links.leaves(site, mu, nu);
        term = term + kronecker(gamma(mu) * gamma(nu), leaves - dagger(leaves));
      }
      for (const int sign : {1, -1}) {
        const Complex factor = kappa * std::polar(1.0, sign * std::numbers::pi * theta[mu] / links.size[mu]);
        hops_.push_back(
            kronecker(factor * (Matrix(4, 1) - sign * gamma(mu)), links.path(site, {{mu, sign}})));
      }
    }
    clover_.push_back(-kappa * csw / 8 * term);
  }
}

Quarks Dirac::hop(const Quarks& psi) const {
  Quarks result(psi.size());
  for (int slot = 0; slot < static_cast<int>(psi.size()) / 12; ++slot) {
    const int site = slot % links_.sites();
    for (int way = 0; way < 8; ++way) {
      const int from = slot - site + links_.neighbour(site, {way / 2, way % 2 == 0 ? 1 : -1});
      const Matrix& matrix = hops_[8 * site + way];
      for (int i = 0; i < 12; ++i) {
        for (int j = 0; j < 12; ++j) result[12 * slot + i] += matrix(i, j) * psi[12 * from + j];
      }
    }
  }
  return result;
}

Quarks Dirac::diagonal(const Matrix& mass, bool invert, const Quarks& psi) const {
  const int flavours = mass.size() / 4;
  const Matrix constant = Matrix(12 * flavours, 1) + kronecker(mass, Matrix(3, 1));
  Quarks result(psi.size());
  for (int site = 0; site < links_.sites(); ++site) {
    const auto index = [&](int k) { return 12 * (k / 12 * links_.sites() + site) + k % 12; };
    Vector local(constant.size());
    for (int k = 0; k < constant.size(); ++k) local[k] = psi.at(index(k));
    if (dot(local, local) == 0.0) continue;
    const Matrix a = constant + kronecker(Matrix(flavours, 1), clover_[site]);
    local = (invert ? inverse(a) : a) * local;
    for (int k = 0; k < constant.size(); ++k) result[index(k)] = local[k];
  }
  return result;
}

Quarks Dirac::full(double m, const Quarks& psi) const {
  return subtract(diagonal(imaginary * m * gamma5(), false, psi), hop(psi));
}

Quarks Dirac::schur_complement(const Matrix& even_mass, const Matrix& odd_mass, const Quarks& odd) const {
  Quarks result = subtract(diagonal(odd_mass, false, odd), hop(diagonal(even_mass, true, hop(odd))));
  const Matrix chirality = gamma5();
  for (int k = 0; k < static_cast<int>(result.size()); ++k) result[k] *= chirality(k / 3 % 4, k / 3 % 4);
  return result;
}

Quarks Dirac::schur(double m, double rho, const Quarks& odd) const {
  return schur_complement(imaginary * m * gamma5(), imaginary * (m + rho) * gamma5(), odd);
}

Quarks Dirac::doublet_schur(double m_sigma, double m_delta, const Quarks& odd) const {
  const Matrix mass =
      kronecker(imaginary * m_sigma * pauli(3), gamma5()) - kronecker(m_delta * pauli(1), Matrix(4, 1));
  return schur_complement(mass, mass, odd);
}

}  // namespace trefoil::reference
