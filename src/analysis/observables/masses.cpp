#include "analysis/observables/masses.h"

#include <array>
#include <cmath>
#include <numeric>

#include "analysis/significance.h"

namespace trefoil::analysis {
namespace {

// The mass with which the cosh falls by `fall` = ln C(near) / C(far), at these distances from the middle.
double mass_from_fall(double fall, int near, int far) {
  if (!(fall > 0) || std::isinf(fall)) return NAN;
  const auto log_cosh = [](double x) { return x + std::log1p(std::exp(-2 * x)); };  // up to ln 2
  double low = 0;
  double high = (fall + 1) / (near - far);
  for (int bisection = 0; bisection < 64; ++bisection) {
    const double mass = std::midpoint(low, high);
    (log_cosh(mass * near) - log_cosh(mass * far) < fall ? low : high) = mass;
  }
  return low;
}

// The least-squares problem of one correlator, with its weights held fixed.
class CoshModel {
 public:
  CoshModel(std::span<const Derived> correlator, Plateau range)
      : points(correlator.subspan(range.first, range.last - range.first + 1)),
        first_(range.first),
        half_(static_cast<int>(correlator.size()) - 1) {
    for (const Derived& point : points) {
      const double error = estimate(point).error;
      has_errors = has_errors && error > 1e-12 * std::abs(point.value);
      weights.push_back(1 / (error * error));
    }
    for (std::size_t i = 0; i < points.size() && !has_errors; ++i) weights[i] = std::pow(points[i].value, -2);
  }

  double shape(double mass, std::size_t i) const {
    return std::exp(-mass * distance(i)) + std::exp(-mass * (2 * half_ - distance(i)));
  }

  double best_amplitude(std::span<const double> values, double mass) const {
    double overlap = 0;
    double norm = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      overlap += weights[i] * shape(mass, i) * values[i];
      norm += weights[i] * shape(mass, i) * shape(mass, i);
    }
    return overlap / norm;
  }

  // The zero of d chi^2 / dM, by bisection. The fall over the first two points tells where to look.
  double best_mass(std::span<const double> values) const {
    const double guess = mass_from_fall(std::log(values[0] / values[1]), half_ - first_, half_ - first_ - 1);
    const int far = half_ - static_cast<int>(distance(weights.size() - 1));
    const double start = std::fmax(
        guess, mass_from_fall(std::log(values[0] / values[weights.size() - 1]), half_ - first_, far));
    double low = start / 64;
    double high = 2 * start;
    if (!(values[0] > 0 && gradient(values, low) < 0 && gradient(values, high) > 0)) return NAN;
    for (int bisection = 0; bisection < 60; ++bisection) {
      const double mass = std::midpoint(low, high);
      (gradient(values, mass) < 0 ? low : high) = mass;
    }
    return low;
  }

  std::span<const Derived> points;
  std::vector<double> weights;
  bool has_errors = true;

 private:
  double distance(std::size_t i) const { return static_cast<double>(first_ + i); }

  // Up to a positive factor. Rescaling the shape leaves the best fit as it is; doing so by exp(M d) at the
  // point with the most weight keeps that point's rounding out of the sum.
  double gradient(std::span<const double> values, double mass) const {
    const auto log_slope = [&](std::size_t i) {
      return (half_ - distance(i)) * std::tanh(mass * (half_ - distance(i)));
    };
    std::size_t pivot = 0;
    for (std::size_t i = 1; i < weights.size(); ++i) {
      if (weights[i] * std::pow(shape(mass, i), 2) > weights[pivot] * std::pow(shape(mass, pivot), 2))
        pivot = i;
    }
    const double amplitude = best_amplitude(values, mass);
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double model = amplitude * shape(mass, i);
      sum += weights[i] * (model - values[i]) * model * (log_slope(i) - log_slope(pivot));
    }
    return sum;
  }

  int first_;
  int half_;
};

double overlap_of_shares(const Derived& a, const Derived& b) {
  double sum = 0;
  for (std::size_t r = 0; r < a.shares.size(); ++r) {
    const std::vector<double>& shares = a.shares[r].values;
    sum += std::inner_product(shares.begin(), shares.end(), b.shares[r].values.begin(), 0.0);
  }
  return sum;
}

// chi^2 is a sum of correlated squares. It is taken for a multiple of a true chi^2 with the same mean and
// variance, which has (tr K)^2 / tr K^2 degrees of freedom if K is the covariance of the weighted residuals.
FitQuality quality_of(const CoshModel& model, const MassFit& fit, Plateau range) {
  if (!model.has_errors) return {range, NAN, NAN};
  FitQuality quality{range};
  if (quality.degrees_of_freedom() == 0) return quality;
  std::vector<Derived> residuals;
  for (std::size_t i = 0; i < model.points.size(); ++i) {
    residuals.push_back(derive(std::array{model.points[i], fit.mass, fit.amplitude}, [&](auto m) {
      return std::sqrt(model.weights[i]) * (m[0] - m[2] * model.shape(m[1], i));
    }));
    quality.chi_squared += std::pow(residuals.back().value, 2);
    quality.expected += std::pow(estimate(residuals.back()).error, 2);
  }
  double trace = 0;
  double trace_of_square = 0;
  for (const Derived& a : residuals) {
    trace += overlap_of_shares(a, a);
    for (const Derived& b : residuals) trace_of_square += std::pow(overlap_of_shares(a, b), 2);
  }
  const double degrees = trace * trace / trace_of_square;
  // Residuals below a thousandth of the error may be rounding.
  if (quality.chi_squared > 1e-6) {
    quality.chance = chance_of_chi_squared(degrees * quality.chi_squared / quality.expected, degrees);
  }
  return quality;
}

}  // namespace

std::optional<MassFit> fit_mass(std::span<const Derived> correlator, Plateau range) {
  const CoshModel model(correlator, range);
  MassFit fit;
  fit.mass = derive(model.points, [&](auto values) { return model.best_mass(values); });
  fit.amplitude = derive(model.points,
                         [&](auto values) { return model.best_amplitude(values, model.best_mass(values)); });
  if (!(fit.mass.value > 0 && fit.amplitude.value > 0)) return std::nullopt;
  fit.quality = quality_of(model, fit, range);
  return fit;
}

Derived fit_amplitude(std::span<const Derived> correlator, const MassFit& state) {
  const CoshModel model(correlator, state.quality.range);
  std::vector<Derived> means(model.points.begin(), model.points.end());
  means.push_back(state.mass);
  return derive(means, [&](auto values) { return model.best_amplitude(values, values.back()); });
}

Derived effective_mass(std::span<const Derived> correlator, int distance) {
  const int near = static_cast<int>(correlator.size()) - 1 - distance;
  return derive(correlator.subspan(distance, 2),
                [&](auto pair) { return mass_from_fall(std::log(pair[0] / pair[1]), near, near - 1); });
}

double pcac_mass(std::span<const double> pp, std::span<const double> pa, Plateau plateau) {
  if (pp.size() < 4) return NAN;  // below T = 6, both neighbours of d = 1 vanish by symmetry
  double sum = 0;
  for (int d = plateau.first; d <= plateau.last; ++d) sum += (pa[d - 1] - pa[d + 1]) / (4 * pp[d]);
  return sum / (plateau.last - plateau.first + 1);
}

Derived pcac_mass(std::span<const Derived> pp, std::span<const Derived> pa, Plateau plateau) {
  std::vector<Derived> both(pp.begin(), pp.end());
  both.insert(both.end(), pa.begin(), pa.end());
  return derive(both, [&](std::span<const double> means) {
    return pcac_mass(means.first(pp.size()), means.last(pa.size()), plateau);
  });
}

Derived decay_constant(const Derived& mass, const Derived& amplitude, const Quark& first,
                       const Quark& second) {
  return derive(std::array{mass, amplitude}, [&](auto m) {
    return 2 * (std::abs(first.mu) + std::abs(second.mu)) *
           std::sqrt(first.kappa * second.kappa * m[1] / m[0]) / std::sinh(m[0]);
  });
}

Derived ratio(const Derived& numerator, const Derived& denominator) {
  return derive(std::array{numerator, denominator}, [](auto m) { return m[0] / m[1]; });
}

}  // namespace trefoil::analysis
