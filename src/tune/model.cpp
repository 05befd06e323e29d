#include "tune/model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tune/acceptance.h"
#include "tune/springs.h"

namespace trefoil::tune {
namespace {

constexpr double highest_frequency = 300;
// The power at one site is correlated with that at others: in p.Hp, each H_xy comes with an H_yx. That gives
// between 1, for a Hessian that stays within a site, and 2.
constexpr double whole_over_local_variance = 1.5;
// Higher frequencies come from products of more momenta, which have more such partners.
constexpr double highest_harmonic = 2.5;

// The mean of nu^2 |I|^2. It is 2 for a single frequency, and more for a spread of them.
constexpr double change_over_period = 2.5;

// The upper end of most of a Hessian's eigenvalues, over their root mean square.
constexpr double bulk_over_rms = 3;

// The next order in the force, F.HF, is that in F^2 times (drift omega)^2 and this. It is fitted to
// trajectories on 24^3 x 48 with wide ratios, whose few stiff modes then make most of dH.
constexpr double share_left_by_stiff_modes = 0.3;

// The survey's stretch has no fermion forces, and a spring no harmonics. Higher frequencies make up for both;
// the factor is fitted to docs/data/tapered-variances.txt.
constexpr double faster_springs = 1.18;
constexpr double limp_spring = 0.01;
// For each unit of a trajectory's length. Beyond them the error goes as a power of the step.
constexpr double most_kicks_of_springs = 28;

double square(double x) { return x * x; }

bool has_power(const ForceProfile& profile) { return std::ranges::min(profile.power_moments) > 0; }

// Its moments obey m(k + 2) / m(k) = b^2 (a + k + 1)(a + k + 2).
PowerSpectrum fit_spectrum(const ForceProfile& profile) {
  const auto [m2, m4, m6] = profile.power_moments;
  const auto pair_from = [](double n) { return n * (n + 1); };
  double a = 2;  // an action is bounded, so its rate of change has no slow part
  while (a < 40 && pair_from(a + 5) / pair_from(a + 3) > m6 * m2 / (m4 * m4)) a += 0.05;
  return {a, std::pow(m6 / m2 / (pair_from(a + 3) * pair_from(a + 5)), 0.25)};
}

}  // namespace

double Prediction::acceptance() const { return acceptance_at_variance(variance); }

Model::Model(std::vector<ForceProfile> profiles, SharedCosts shared, double length)
    : profiles_(std::move(profiles)), shared_(shared), length_(length) {
  for (const ForceProfile& profile : profiles_) spectra_.push_back(sampled_spectrum(profile));
}

// Fine enough for the ripples of the response, whose period is 2 pi / length.
double Model::frequency(std::size_t index) const {
  return (static_cast<double>(index) + 0.5) / std::max(length_, 1.0);
}

std::vector<double> Model::sampled_spectrum(const ForceProfile& profile) const {
  if (!has_power(profile)) return {};
  const auto [m2, m4, m6] = profile.power_moments;
  const auto [a, b] = fit_spectrum(profile);
  std::vector<double> spectrum;
  double second_moment = 0;
  for (std::size_t i = 0; frequency(i) < highest_frequency; ++i) {
    const double x = frequency(i) / b;
    spectrum.push_back(std::pow(x, a) * std::exp(-x));
    second_moment += square(frequency(i)) * spectrum.back();
  }
  for (std::size_t i = 0; i < spectrum.size(); ++i) {
    const double harmonic = std::clamp(frequency(i) / std::sqrt(m4 / m2), 1.0, highest_harmonic);
    spectrum[i] *= whole_over_local_variance * harmonic * m2 / second_moment;
  }
  return spectrum;
}

const StepShape& Model::shape(const IntegratorLevel& level) const {
  return shapes_.try_emplace({level.scheme, level.lambda}, level.scheme, level.lambda).first->second;
}

Model::Rule& Model::rule(const IntegratorLevel& level, int steps) const {
  const auto [entry, is_new] = rules_.try_emplace({level.scheme, level.lambda, steps});
  Rule& rule = entry->second;
  if (!is_new) return rule;
  rule.by_candidate.resize(profiles_.size());
  const StepShape& step_shape = shape(level);
  const double step = length_ / steps;
  rule.shape = &step_shape;
  rule.step = step;
  for (std::size_t i = 0; frequency(i) < highest_frequency; ++i) {
    const double x = frequency(i) * step;
    const double all_steps = square(step * std::sin(steps * x / 2) / std::sin(x / 2));
    const std::complex<double> error = step_shape.quadrature_error(x);
    const std::complex<double> integral = integral_of_wave(x);
    rule.by_frequency.push_back(
        {all_steps * std::norm(error), all_steps * std::real(error * std::conj(integral)),
         all_steps * std::norm(integral), all_steps * std::norm(integral) * square(x * x)});
  }
  return rule;
}

const Model::Response& Model::response(Rule& rule, int candidate) const {
  std::optional<Response>& known = rule.by_candidate[candidate];
  if (known) return *known;
  Response total;
  const std::vector<double>& spectrum = spectra_[candidate];
  for (std::size_t i = 0; i < spectrum.size(); ++i) {
    const Response& one = rule.by_frequency[i];
    total.error += spectrum[i] * one.error;
    total.mixed += spectrum[i] * one.mixed;
    total.integral += spectrum[i] * one.integral;
    total.higher_order += spectrum[i] * one.higher_order;
  }
  // The integral of the power feels the slow end of its spectrum, which the derivatives do not fix. So these
  // terms are tied to the power's variance, which is exactly F^2, and to its mean frequency.
  if (!spectrum.empty()) {
    const ForceProfile& profile = profiles_[candidate];
    const double change = change_over_period * profile.force_squared / profile.power_moments[0];
    total.integral = profile.force_squared * std::min(change, square(length_));
    total.mixed *=
        std::min(1.0, profile.force_squared / std::accumulate(spectrum.begin(), spectrum.end(), 0.0));
  }
  return known.emplace(total);
}

// dH = E - gamma eps^2 (the change of F^2), and d(F^2)/dt = 2 p.HF. The part of HF along F makes this a
// multiple of the power; the rest, and the Hessians of the level's other monomials, add independent noise.
double Model::variance_of_even_steps(Rule& level_rule, int candidate, double hessians_squared) const {
  const ForceProfile& profile = profiles_[candidate];
  const StepShape& step_shape = *level_rule.shape;
  const double step = level_rule.step;
  const double net = 2 * step_shape.gamma() * square(step);
  // What cancels in gamma does so only up to the variation of F^2 over a drift.
  const double uncancelled = 2 * step_shape.gross_gamma() * square(step);
  const double gross = uncancelled / (12 * step_shape.drifts_per_step());
  const double stiff =
      uncancelled * share_left_by_stiff_modes * square(step_shape.longest_drift() * step) * profile.stiffness;

  const Response& r = response(level_rule, candidate);
  const double along = profile.curvature / profile.force_squared;
  const double squared =
      profile.curvature_squared / profile.force_squared + hessians_squared - profile.hessian_squared;
  return r.error - 2 * net * along * r.mixed +
         squared * ((square(net) + square(stiff)) * r.integral + square(gross) * r.higher_order);
}

// A share of the springs has the largest stiffness that was seen, and the others next to none. The share
// makes their mean stiffness |HF| / |F|.
double Model::variance_of_tapered_steps(Scheme scheme, int steps, int candidate) const {
  const ForceProfile& profile = profiles_[candidate];
  if (!has_power(profile)) return 0;
  const auto most_steps = static_cast<int>(most_kicks_of_springs * std::max(length_, 1.0));
  const IntegratorLevel level{scheme, std::min(steps, most_steps)};
  const auto [entry, is_new] = tapered_variances_.try_emplace({scheme, level.steps, candidate});
  if (is_new) {
    const Schedule schedule({length_, {level}});
    PowerSpectrum spectrum = fit_spectrum(profile);
    spectrum.b *= faster_springs;
    const double stiffness = std::max(profile.stiffness, limp_spring);
    const double share =
        std::min(1.0, std::sqrt(profile.curvature_squared / profile.force_squared) / stiffness);
    entry->second = share * variance_of_springs(schedule, spectrum, stiffness) +
                    (1 - share) * variance_of_springs(schedule, spectrum, limp_spring);
  }
  const int order = has_force_gradient(scheme) ? 4 : 2;
  return profile.force_squared * entry->second *
         std::pow(full_steps(level) / full_steps({scheme, steps}), 2 * order);
}

void Model::add_errors(Prediction& prediction, const Plan& plan, int level, int steps) const {
  const IntegratorLevel& settings = plan.integrator.levels[level];
  const double step = length_ / full_steps({settings.scheme, steps});
  double hessians_squared = 0;
  // The stiffest modes of weak terms point in unrelated directions, so a further term adds only its bulk.
  double bulks = 0;
  double beyond_its_bulk = 0;
  for (const Part& part : plan.parts) {
    if (part.level != level) continue;
    const ForceProfile& profile = profiles_[part.candidate];
    const double bulk = std::min(profile.stiffness, bulk_over_rms * std::sqrt(profile.hessian_squared));
    hessians_squared += profile.hessian_squared;
    bulks += bulk;
    beyond_its_bulk = std::max(beyond_its_bulk, profile.stiffness - bulk);
  }
  const double stiffness = bulks + beyond_its_bulk;
  prediction.strain =
      std::max(prediction.strain, step * std::sqrt(stiffness) / shape(settings).stability_limit());

  Rule* const even_steps = is_tapered(settings.scheme) ? nullptr : &rule(settings, steps);
  // Pseudofermions are independent, but the mean forces are not, and their errors add up as amplitudes.
  double amplitude = 0;
  for (const Part& part : plan.parts) {
    const ForceProfile& profile = profiles_[part.candidate];
    if (part.level != level || profile.force_squared == 0) continue;
    const double variance = std::max(
        0.0, even_steps != nullptr ? variance_of_even_steps(*even_steps, part.candidate, hessians_squared)
                                   : variance_of_tapered_steps(settings.scheme, steps, part.candidate));
    const double mean_share = std::clamp(profile.mean_part / std::sqrt(profile.force_squared), -1.0, 1.0);
    prediction.variance += (1 - square(mean_share)) * variance;
    amplitude += mean_share * std::sqrt(variance);
  }
  prediction.variance += square(amplitude);
}

Prediction Model::predict(const Plan& plan, const Scales& scales) const {
  Prediction prediction;
  double calls = 1;    // of a level, by the one above it
  double longest = 1;  // of these calls, over the trajectory's length
  double fermion_kicks = 0;
  double multigrid_fields = 0;
  for (int level = static_cast<int>(plan.integrator.levels.size()) - 1; level >= 0; --level) {
    const IntegratorLevel& settings = plan.integrator.levels[level];
    const StepShape& step_shape = shape(settings);
    add_errors(prediction, plan, level, static_cast<int>(std::lround(settings.steps / longest)));

    const double evaluations = step_shape.force_evaluations(calls * settings.steps);
    const double probes = step_shape.probes(calls * settings.steps);
    double batch = 0;  // the level's multigrid solves, one by one
    double dearest = 0;
    for (const Part& part : plan.parts) {
      if (part.level != level) continue;
      const ForceProfile& profile = profiles_[part.candidate];
      const SolveCost& cost = part.multigrid ? profile.multigrid : profile.cg;
      prediction.seconds += cost.action + evaluations * profile.force_rest;
      prediction.variance += profile.noise;
      if (cost.force > 0) fermion_kicks = std::max(fermion_kicks, evaluations);
      const double seconds = (evaluations - profile.probe_saving * probes) * cost.force;
      if (part.multigrid) {
        batch += seconds;
        dearest = std::max(dearest, seconds);
      } else {
        prediction.seconds += seconds;
      }
    }
    prediction.seconds += dearest + shared_.batch_share * (batch - dearest);
    if (batch > 0) multigrid_fields = std::max(multigrid_fields, step_shape.kicks(calls * settings.steps));
    calls *= step_shape.drifts(settings.steps);
    longest *= step_shape.longest_drift() / full_steps(settings);
  }
  prediction.seconds += calls * shared_.drift + fermion_kicks * shared_.fermion_kick;
  if (multigrid_fields > 0)
    prediction.seconds += shared_.multigrid_setup + multigrid_fields * shared_.multigrid_upkeep;
  prediction.seconds *= scales.seconds;
  prediction.variance *= scales.variance;
  return prediction;
}

}  // namespace trefoil::tune
