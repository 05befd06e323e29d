// Eigenvalues by dense diagonalisation of the reference operators.
#pragma once

#include <Eigen/Eigenvalues>
#include <functional>

#include "measure/watched_field.h"
#include "reference/dirac.h"

namespace trefoil::test {

// Those of M^+ M, ascending, from the columns of M. As a real matrix it has each twice.
inline std::vector<double> squared_singular_values(const std::vector<reference::Quarks>& columns) {
  const int n = static_cast<int>(columns.size());
  Eigen::MatrixXd square(2 * n, 2 * n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      const reference::Complex entry = reference::dot(columns[i], columns[j]);
      square(i, j) = square(n + i, n + j) = entry.real();
      square(n + i, j) = entry.imag();
      square(i, n + j) = -entry.imag();
    }
  }
  const Eigen::VectorXd twice =
      Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(square, Eigen::EigenvaluesOnly).eigenvalues();
  std::vector<double> values(n);
  for (int i = 0; i < n; ++i) values[i] = twice[2 * i];
  return values;
}

// Of Q^+ Q on the odd sites or, for one flavour, of D^+ D on all.
enum class Sites { odd, all };

inline std::vector<double> dense_spectrum(const reference::Links& links, const Quark& quark,
                                          Sites sites = Sites::odd) {
  const reference::Dirac dirac(links, quark.kappa, quark.csw, boundary_angles);
  const DiracParameters masses = dirac_parameters(quark);
  const int size = 12 * links.sites() * masses.flavours;
  std::vector<reference::Quarks> columns;
  for (int k = 0; k < size; ++k) {
    if (sites == Sites::odd && !reference::is_odd(k / 12 % links.sites(), links.size)) continue;
    reference::Quarks unit(size);
    unit[k] = 1;
    columns.push_back(sites == Sites::all ? dirac.full(masses.twist, unit)
                      : quark.is_doublet  ? dirac.doublet_schur(masses.twist, masses.splitting, unit)
                                          : dirac.schur(masses.twist, 0, unit));
  }
  return squared_singular_values(columns);
}

}  // namespace trefoil::test
