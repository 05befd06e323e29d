// Predicts the cost and the variance of dH of an integrator; docs/tuning.md gives the formulae.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "tune/force_profile.h"
#include "tune/step_shape.h"

namespace trefoil::tune {

struct Part {
  int candidate = 0;
  int level = 0;
  bool multigrid = false;

  bool operator==(const Part&) const = default;
};

// The first candidate is always the gauge action.
constexpr int gauge_candidate = 0;

struct Plan {
  std::vector<Part> parts;
  Integrator integrator;

  bool operator==(const Plan&) const = default;
};

struct Prediction {
  double seconds = 0;
  double variance = 0;
  double strain = 0;  // the largest step size over its stability limit

  double acceptance() const;
};

// Carry a prediction from where the profiles were measured to where it is wanted.
struct Scales {
  double variance = 1;
  double seconds = 1;
};

class Model {
 public:
  Model(std::vector<ForceProfile> profiles, SharedCosts shared, double length);

  Prediction predict(const Plan& plan, const Scales& scales) const;

  const ForceProfile& profile(int candidate) const { return profiles_[candidate]; }
  double length() const { return length_; }
  const StepShape& shape(const IntegratorLevel& level) const;

 private:
  // With E the quadrature error of the power over a trajectory, and I its integral: <|E|^2>, <Re E I*>,
  // <|I|^2>, and the last again with the weight (eps nu)^4. Either for one frequency, or summed over a
  // spectrum.
  struct Response {
    double error = 0;
    double mixed = 0;
    double integral = 0;
    double higher_order = 0;
  };

  // A scheme with a number of even steps.
  struct Rule {
    const StepShape* shape = nullptr;
    double step = 0;
    std::vector<Response> by_frequency;
    std::vector<std::optional<Response>> by_candidate;
  };

  double frequency(std::size_t index) const;
  std::vector<double> sampled_spectrum(const ForceProfile& profile) const;
  Rule& rule(const IntegratorLevel& level, int steps) const;
  const Response& response(Rule& rule, int candidate) const;
  double variance_of_even_steps(Rule& level_rule, int candidate, double hessians_squared) const;
  double variance_of_tapered_steps(Scheme scheme, int steps, int candidate) const;
  void add_errors(Prediction& prediction, const Plan& plan, int level, int steps) const;

  std::vector<ForceProfile> profiles_;
  SharedCosts shared_;
  double length_;
  std::vector<std::vector<double>> spectra_;
  mutable std::map<std::pair<Scheme, double>, StepShape> shapes_;
  mutable std::map<std::tuple<Scheme, double, int>, Rule> rules_;
  mutable std::map<std::tuple<Scheme, int, int>, double>
      tapered_variances_;  // by steps and candidate, over F^2
};

}  // namespace trefoil::tune
