#pragma once

namespace trefoil {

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

}  // namespace trefoil
