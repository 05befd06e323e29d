// Gaussian smearing of quark fields in space, on APE-smeared links.
#pragma once

#include "dirac/dirac_fields.h"
#include "solvers/system.h"

namespace trefoil {

struct Smearing {
  double alpha = 0.5;
  int ape_steps = 20;
  double g = 4;
  int gaussian_steps = 30;

  bool operator==(const Smearing&) const = default;
};

// Each step replaces a spatial link by the V in SU(3) with the largest Re tr V^+ (U + alpha * spatial
// staples).
GaugeField ape_smeared(const GaugeField& links, double alpha, int steps);

// All calls are collective.
class Smearer {
 public:
  Smearer(const DiracFields& fields, const Smearing& smearing);

  // Each step is psi <- (psi + g * the six neighbours, transported with the boundary phases) / (1 + 6 g).
  void apply(FullSpinor& field) const;

 private:
  Smearing smearing_;
  std::array<Complex<double>, 4> phases_;
  GaugeField links_;
};

}  // namespace trefoil
