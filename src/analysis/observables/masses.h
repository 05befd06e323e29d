// Masses and decay constants from mean correlators, which are folded: they run over the distances 0 to T/2.
#pragma once

#include <optional>
#include <span>

#include "analysis/gamma_method.h"
#include "dirac/parameters.h"

namespace trefoil::analysis {

// Distances from the source, inclusive.
struct Plateau {
  int first = 0;
  int last = 0;
};

// The fit leaves out the correlations between distances, so its chi^2 is to be held against the one that they
// lead one to expect (Bruno and Sommer, arXiv:2209.14188), and not against the degrees of freedom.
struct FitQuality {
  Plateau range;
  double chi_squared = 0;  // NaN if the correlator has no errors
  double expected = 0;
  double chance = 1;

  int degrees_of_freedom() const { return range.last - range.first - 1; }
};

// C(d) = amplitude (exp(-M d) + exp(-M (T - d))).
struct MassFit {
  Derived mass;
  Derived amplitude;
  FitQuality quality;
};

// Weighted by 1 / error^2, over two distances or more. Nothing unless the correlator is positive and falls.
std::optional<MassFit> fit_mass(std::span<const Derived> correlator, Plateau range);

// The amplitude of another correlator, in which the same state is seen.
Derived fit_amplitude(std::span<const Derived> correlator, const MassFit& state);

// The M for which the cosh falls as the correlator does from `distance` to the next; NaN if there is none.
Derived effective_mass(std::span<const Derived> correlator, int distance);

// The plateau's mean of [PA(d-1) - PA(d+1)] / 4 PP(d), for 1 <= d < T/2.
Derived pcac_mass(std::span<const Derived> pp, std::span<const Derived> pa, Plateau plateau);
double pcac_mass(std::span<const double> pp, std::span<const double> pa, Plateau plateau);

// f = 2 (mu_1 + mu_2) sqrt(kappa_1 kappa_2 A / M) / sinh M, in the convention with f_pi = 130 MeV.
Derived decay_constant(const Derived& mass, const Derived& amplitude, const Quark& first,
                       const Quark& second);

Derived ratio(const Derived& numerator, const Derived& denominator);

}  // namespace trefoil::analysis
