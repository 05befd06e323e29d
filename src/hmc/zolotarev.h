// Zolotarev's optimal rational approximation of 1/sqrt(y).
#pragma once

#include <vector>

#include "dirac/parameters.h"

namespace trefoil {

// The factors J = {first, ..., last} of R(y) = prod_j (y + nu_j^2) / (y + mu_j^2), as partial fractions:
//   prod_J (y + nu_j^2) / (y + mu_j^2) = 1 + sum_J r_j / (y + mu_j^2)
//   prod_J (K + i mu_j) / (K + i nu_j) = 1 + i sum_J q_j / (K + i nu_j)
// Each list starts at `first`, the largest shift.
struct PartialFractions {
  std::vector<double> mu;
  std::vector<double> nu;
  std::vector<double> r;
  std::vector<double> q;
};

// |1 - amplitude sqrt(y) R(y)| <= delta for low / high <= y <= 1: the argument is Q Q^+ / high.
class Zolotarev {
 public:
  explicit Zolotarev(const RationalRange& range);

  int degree() const { return static_cast<int>(mu_.size()); }
  double amplitude() const { return amplitude_; }
  double delta() const { return delta_; }

  // Both ends are included.
  PartialFractions poles(int first, int last) const;
  PartialFractions all_poles() const { return poles(0, degree() - 1); }

 private:
  double amplitude_;
  double delta_;
  std::vector<long double> mu_;
  std::vector<long double> nu_;
};

}  // namespace trefoil
