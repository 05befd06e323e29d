// The K and the D meson in the unitary light-heavy matrix, by the generalised eigenvalue problem.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/observables/masses.h"

namespace trefoil::analysis {

// The eigenvalues of C(d) v = lambda C(d0) v, which fall as the correlator of a single state does.
struct HeavyLightLevels {
  int reference = 0;  // d0
  std::vector<Derived> kaon;
  std::vector<Derived> d_meson;
  int d_meson_level = 2;  // counted from the kaon's 0
  // Whether the two are known by their operators, P0 + S1 and P0 - S1, and not by their order alone.
  bool are_identified = false;
};

// `matrices` holds 16 means for each distance from 0 to T/2, in the order P0, P1, S0, S1. Nothing if the
// matrix is not positive at any short distance.
std::optional<HeavyLightLevels> separate_levels(std::span<const Derived> matrices);

// Lighter strange states mix into the D, so it shows only from about half way to where it sinks into the
// noise.
Plateau d_meson_plateau(const HeavyLightLevels& levels);

}  // namespace trefoil::analysis
