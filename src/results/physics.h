// The theory that an input samples, as far as it decides which chains may be averaged together.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "dirac/parameters.h"
#include "gauge/parameters.h"
#include "lattice/partition.h"

namespace trefoil {

struct Input;

struct Physics {
  Extents size{};
  std::array<double, 4> theta{};
  std::optional<GaugeAction> gauge;  // an input for measurements need not have one
  std::vector<Quark> sea;            // the light quark first

  std::string description() const;
};

Physics physics_of(const Input& input);

// The first difference in words, such as "beta (1.726 and 1.778)". With `but_for_kappa`, the quarks may
// differ in kappa, at a fixed mu or a fixed 2 kappa mu.
std::optional<std::string> first_difference(const Physics& a, const Physics& b, bool but_for_kappa);

}  // namespace trefoil
