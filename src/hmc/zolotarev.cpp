#include "hmc/zolotarev.h"

#include <fmt/core.h>

#include <boost/math/special_functions/ellint_rf.hpp>
#include <cmath>

#include "base/errors.h"

namespace trefoil {
namespace {

// cn^2 / sn^2 at `fraction` of the quarter period, for the modulus k^2 = 1 - epsilon. It is the root a of
// u = R_F(a, a + epsilon, a + 1), which takes epsilon itself and so loses no digits when that is small.
long double jacobi_cs_squared(long double fraction, long double epsilon) {
  const auto argument = [&](long double a) { return boost::math::ellint_rf(a, a + epsilon, a + 1); };
  const long double u = fraction * argument(0);
  long double low = epsilon * 1e-12L;
  long double high = 1e12L;
  for (int halving = 0; halving < 80; ++halving) {
    const long double middle = std::sqrt(low * high);
    (argument(middle) > u ? low : high) = middle;
  }
  return low;
}

}  // namespace

Zolotarev::Zolotarev(const RationalRange& range) {
  if (range.degree < 1 || !(range.low > 0 && range.low < range.high && std::isfinite(range.high))) {
    throw InputError(
        fmt::format("a rational approximation needs a degree of at least 1 and 0 < low < high, "
                    "not degree {} on [{}, {}]",
                    range.degree, range.low, range.high));
  }
  const int n = range.degree;
  const long double epsilon = static_cast<long double>(range.low) / range.high;
  long double d = std::pow(1 - epsilon, n + 0.5L);
  long double ratio = 1;
  for (int j = 0; j < n; ++j) {
    const long double nu2 = jacobi_cs_squared((2 * j + 1.0L) / (2 * n + 1), epsilon);
    const long double mu2 = jacobi_cs_squared((2 * j + 2.0L) / (2 * n + 1), epsilon);
    nu_.push_back(std::sqrt(nu2));
    mu_.push_back(std::sqrt(mu2));
    d /= (1 + nu2) * (1 + nu2);  // sn^2 = 1 / (1 + cs^2)
    ratio *= (1 + mu2) / (1 + nu2);
  }
  const long double s = 1 + std::sqrt(1 - d * d);
  amplitude_ = static_cast<double>(2 / s * ratio);
  delta_ = static_cast<double>(d * d / (s * s));
}

PartialFractions Zolotarev::poles(int first, int last) const {
  if (first < 0 || last < first || last >= degree()) {
    throw InputError(fmt::format("poles [{}, {}] are not a range within [0, {}]", first, last, degree() - 1));
  }
  PartialFractions fractions;
  for (int j = first; j <= last; ++j) {
    const long double mu2 = mu_[j] * mu_[j];
    long double r = nu_[j] * nu_[j] - mu2;
    long double q = mu_[j] - nu_[j];
    for (int i = first; i <= last; ++i) {
      if (i == j) continue;
      r *= (nu_[i] * nu_[i] - mu2) / (mu_[i] * mu_[i] - mu2);
      q *= (mu_[i] - nu_[j]) / (nu_[i] - nu_[j]);
    }
    fractions.mu.push_back(static_cast<double>(mu_[j]));
    fractions.nu.push_back(static_cast<double>(nu_[j]));
    fractions.r.push_back(static_cast<double>(r));
    fractions.q.push_back(static_cast<double>(q));
  }
  return fractions;
}

}  // namespace trefoil
