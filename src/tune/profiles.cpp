#include "tune/profiles.h"

#include <algorithm>
#include <cmath>

namespace trefoil::tune {
namespace {

// An estimate errs to the good side, so that a promising candidate gets measured.
constexpr double optimism = 0.8;
constexpr double stiffening_by_a_rung = 2.3;     // 3 to 4 is measured on 24^3 x 48
constexpr double lowest_bulk_eigenvalue = 1e-3;  // a spectrum that starts above has no low modes
constexpr double largest_lowering = 4;

// The parts that grow like the volume.
std::array<double*, 6> extensive(ForceProfile& p) {
  return {p.power_moments.data(), &p.power_moments[1], &p.power_moments[2],
          &p.force_squared,       &p.curvature,        &p.curvature_squared};
}

SolveCost times(const SolveCost& cost, double factor) { return {cost.force * factor, cost.action * factor}; }

ForceProfile mean_of(std::vector<ForceProfile> samples) {
  const auto averaged = [](ForceProfile& p) {
    std::vector<double*> parts{&p.hessian_squared,  &p.mean_part,     &p.force_rest,
                               &p.cg.force,         &p.cg.action,     &p.multigrid.force,
                               &p.multigrid.action, &p.cg_iterations, &p.error};
    for (double* part : extensive(p)) parts.push_back(part);
    return parts;
  };
  ForceProfile mean;
  const std::vector<double*> sums = averaged(mean);
  for (ForceProfile& sample : samples) {
    const std::vector<double*> parts = averaged(sample);
    for (std::size_t i = 0; i < parts.size(); ++i)
      *sums[i] += *parts[i] / static_cast<double>(samples.size());
    mean.stiffness = std::max(mean.stiffness, sample.stiffness);
  }
  return mean;
}

// One pseudofermion for two neighbours: forces and Hessians add as amplitudes, and the solve is that of the
// lighter. The stiffness of a group grows in proportion to its poles, and that of a ratio by a factor for
// each further rung.
ForceProfile joined(const ForceProfile& lighter, const ForceProfile& heavier, bool is_ladder) {
  const auto amplitudes = [](double a, double b) {
    return std::pow(std::sqrt(std::max(a, 0.0)) + std::sqrt(std::max(b, 0.0)), 2);
  };
  ForceProfile both = lighter;
  both.is_estimate = true;
  if (lighter.force_squared == 0 || heavier.force_squared == 0) return both;
  const auto stiffer = [&](double a, double b) {
    return is_ladder ? stiffening_by_a_rung * std::max(a, b) : a + b;
  };
  const auto along_force = [](const ForceProfile& p) { return p.curvature / p.force_squared; };
  const auto over_force = [](const ForceProfile& p) {
    return std::sqrt(p.curvature_squared / p.force_squared);
  };
  for (std::size_t k = 0; k < both.power_moments.size(); ++k)
    both.power_moments[k] = optimism * amplitudes(lighter.power_moments[k], heavier.power_moments[k]);
  both.force_squared = optimism * amplitudes(lighter.force_squared, heavier.force_squared);
  both.curvature = both.force_squared * std::max(along_force(lighter), along_force(heavier));
  both.curvature_squared =
      both.force_squared * std::pow(stiffer(over_force(lighter), over_force(heavier)), 2);
  both.hessian_squared = optimism * amplitudes(lighter.hessian_squared, heavier.hessian_squared);
  both.stiffness = stiffer(lighter.stiffness, heavier.stiffness);
  both.mean_part = lighter.mean_part + heavier.mean_part;
  both.error = lighter.error + heavier.error;
  return both;
}

// A candidate is estimated from the two ways of cutting off one end, which come before it.
void estimate_the_rest(std::vector<ForceProfile>& profiles, const Survey& survey, const Family& family) {
  std::map<std::pair<int, int>, ForceProfile> known;
  for (int width = 1; width <= family.last_node; ++width) {
    for (int from = 0, to = width; to <= family.last_node; ++from, ++to) {
      const auto edge = family.candidates.find({from, to});
      const bool is_candidate = edge != family.candidates.end();
      if (is_candidate && (width == 1 || !survey.tallies[edge->second].samples.empty())) {
        known[{from, to}] = profiles[edge->second];
        continue;
      }
      known[{from, to}] =
          std::ranges::max(joined(known[{from, to - 1}], known[{to - 1, to}], family.is_ladder),
                           joined(known[{from, from + 1}], known[{from + 1, to}], family.is_ladder), {},
                           &ForceProfile::power_moments);
      if (is_candidate) profiles[edge->second] = known[{from, to}];
    }
  }
}

}  // namespace

std::vector<ForceProfile> profiles_of(const Survey& survey, const Candidates& candidates) {
  std::vector<ForceProfile> profiles;
  for (int candidate = 0; candidate < std::ssize(survey.tallies); ++candidate) {
    ForceProfile& p = profiles.emplace_back(mean_of(survey.tallies[candidate].samples));
    const auto [cg, multigrid] = survey.tallies[candidates.narrowest_like(candidate)].race;
    if (cg == 0 || multigrid == 0) continue;
    if (p.cg.force == 0) p.cg = times(p.multigrid, cg / multigrid);
    if (p.multigrid.force == 0) p.multigrid = times(p.cg, multigrid / cg);
  }
  for (const Family& family : candidates.families) estimate_the_rest(profiles, survey, family);
  return profiles;
}

// Iterations grow with the digits, on top of a fixed part. Chebyshev's degree goes as ln(2 / tolerance).
double solve_cost_factor(double tolerance, bool is_polynomial) {
  constexpr double fixed_part = 0.2;
  if (is_polynomial) return std::log(tolerance / 2) / std::log(polynomial_survey_tolerance / 2);
  return fixed_part + (1 - fixed_part) * std::log(tolerance) / std::log(survey_tolerance);
}

// The probe is mostly in 16 bits, and so a step of it is cheaper too.
double polynomial_probe_saving(double tolerance) {
  constexpr double cost_of_a_step = 0.75;
  const double probe_tolerance = std::min(polynomial_probe_slack * tolerance, 1.0);
  return 1 - cost_of_a_step * solve_cost_factor(probe_tolerance, true) / solve_cost_factor(tolerance, true);
}

// The error's power p.dF forgets its past after about 1 / nu, with nu the mean frequency of the force's own
// power. Its integral is a random walk with steps of that duration.
double variance_per_squared_error(const ForceProfile& profile, double length) {
  const double m2 = profile.power_moments[0];
  return length * (m2 > 0 ? std::min(length, std::sqrt(profile.force_squared / m2)) : length);
}

// Lower modes raise the force's fluctuations, and CG's iterations like their inverse root.
ForceProfile scaled_up(ForceProfile p, double growth, double lowering) {
  for (double* part : extensive(p)) *part *= growth * lowering;
  p.mean_part *= std::sqrt(growth);
  p.stiffness *= std::sqrt(lowering);
  p.error *= std::sqrt(growth * lowering);
  p.force_rest *= growth;
  p.cg = times(p.cg, growth * std::sqrt(lowering));
  p.cg_iterations *= std::sqrt(lowering);
  p.multigrid = times(p.multigrid, growth);
  return p;
}

// Eigenvalues are (2 twist + rho)^2 + lambda^2, for the even-odd operator. The lowest lambda falls like one
// over the volume (Banks and Casher).
double lowering_of_modes(const MonomialSpec& spec, double lowest_eigenvalue, double growth) {
  const double twist = 2 * std::abs(dirac_parameters(spec.quark).twist);
  if (twist == 0 || lowest_eigenvalue > lowest_bulk_eigenvalue) return 1;
  const double lambda2 = std::max(lowest_eigenvalue - twist * twist, 0.0);
  const double mass2 = std::pow(twist + std::abs(spec.rho[0]), 2);
  return std::min((mass2 + lambda2) / (mass2 + lambda2 / (growth * growth)), largest_lowering);
}

}  // namespace trefoil::tune
