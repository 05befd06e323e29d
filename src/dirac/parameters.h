#pragma once

#include <optional>
#include <string>

namespace trefoil {

// A Zolotarev approximation of 1/sqrt(Q Q^+) on [low, high].
struct RationalRange {
  int degree = 0;
  double low = 0;
  double high = 0;
  std::optional<double> floor{};  // modes from here up to `low` are left to the correction

  double lowest_allowed() const { return floor.value_or(low); }
};

// Masses are the papers' a mu; the operators use 2 kappa times them.
struct Quark {
  std::string name;
  double kappa = 0;
  double csw = 0;
  double mu = 0;
  bool is_doublet = false;  // non-degenerate, with mu_sigma and mu_delta
  double mu_sigma = 0;
  double mu_delta = 0;
  std::optional<RationalRange> rational;
};

inline int degree_of(const Quark& quark) { return quark.rational ? quark.rational->degree : 0; }

// The site-diagonal part of a Dirac operator, in the kappa normalisation:
//   one flavour  A = 1 + T + i twist gamma_5
//   doublet      A = 1 + T + i twist gamma_5 tau_3 - splitting tau_1
// Hasenbusch's rho adds to the twist of the odd sites only.
struct DiracParameters {
  double kappa = 0;
  double csw = 0;
  double twist = 0;
  double splitting = 0;
  double rho = 0;
  int flavours = 1;

  bool operator==(const DiracParameters&) const = default;
};

// The parameters of a quark's operator, with Hasenbusch's rho.
inline DiracParameters dirac_parameters(const Quark& quark, double rho = 0) {
  const double scale = 2 * quark.kappa;
  if (quark.is_doublet) return {quark.kappa, quark.csw, scale * quark.mu_sigma, scale * quark.mu_delta, 0, 2};
  return {quark.kappa, quark.csw, scale * quark.mu, 0, rho, 1};
}

}  // namespace trefoil
