#include "analysis/ensemble/scan.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/significance.h"

namespace trefoil::analysis {
namespace {

constexpr auto scan_topic = "Kappa scan";

double bare_mass(const ScanPoint& point) { return 1 / (2 * point.kappa); }

// One for each ensemble and each reweighting. Of several valence quarks the lightest counts.
std::vector<ScanPoint> sea_points(std::span<const Summary> ensembles, Findings& findings) {
  std::vector<ScanPoint> points;
  std::size_t missing = 0;
  for (std::size_t e = 0; e < ensembles.size(); ++e) {
    const PcacMass* own = nullptr;
    for (const PcacMass& mass : ensembles[e].pcac_masses) {
      if (mass.valence.kappa != mass.sea_kappa) continue;
      if (!mass.is_reweighted && (own == nullptr || std::abs(mass.valence.mu) < std::abs(own->valence.mu)))
        own = &mass;
    }
    missing += own == nullptr ? 1 : 0;
    for (const PcacMass& mass : ensembles[e].pcac_masses) {
      // A reweighting in the masses alone leaves the line.
      const bool is_shifted = mass.is_reweighted && mass.sea_kappa != ensembles[e].sea_kappa;
      if (&mass == own || is_shifted)
        points.push_back({mass.sea_kappa, *ensembles[e].find(mass.key), e, is_shifted});
    }
  }
  if (ensembles.size() > 1 && missing > 0) {
    findings.add(
        Status::warning, scan_topic,
        "{} of the {} values of kappa have no PCAC mass. It needs correlators of the light sea quark after "
        "the cut, and T of 6 or more.",
        missing, ensembles.size());
  }
  return points;
}

std::vector<ScanPoint> valence_points(const Summary& ensemble) {
  std::vector<ScanPoint> points;
  for (const PcacMass& mass : ensemble.pcac_masses) {
    const Quark& first = ensemble.pcac_masses.front().valence;
    if (!mass.is_reweighted && mass.valence.mu == first.mu && mass.valence.csw == first.csw) {
      points.push_back({mass.valence.kappa, *ensemble.find(mass.key)});
    }
  }
  return points;
}

bool has_two_kappas(const std::vector<ScanPoint>& points) {
  return std::ranges::any_of(points,
                             [&](const ScanPoint& point) { return point.kappa != points.front().kappa; });
}

// The error of the sum of factors[k] times the mass of point k.
double error_of_sum(const std::vector<ScanPoint>& points, const std::vector<double>& factors) {
  std::map<std::size_t, std::pair<std::vector<Derived>, std::vector<double>>> by_ensemble;
  for (std::size_t k = 0; k < points.size(); ++k) {
    by_ensemble[points[k].ensemble].first.push_back(points[k].mass.derived);
    by_ensemble[points[k].ensemble].second.push_back(factors[k]);
  }
  double error = 0;
  for (const auto& [ensemble, terms] : by_ensemble) {
    error = std::hypot(error, estimate(linear_combination(terms.first, terms.second)).error);
  }
  return error;
}

// About the weighted centre of the points, the line's height and slope are two plain sums over the masses.
void fit_line(Scan& scan) {
  const std::vector<ScanPoint>& points = scan.points;
  const bool has_errors = std::ranges::all_of(points, [](const ScanPoint& point) {
    return point.mass.estimate.error > 1e-12 * std::abs(point.mass.estimate.value);
  });
  const auto weight = [&](const ScanPoint& point) {
    return has_errors ? std::pow(point.mass.estimate.error, -2) : 1;
  };
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (const ScanPoint& point : points)
      total += weight(point) * term(bare_mass(point), point.mass.estimate.value);
    return total;
  };
  const double norm = sum([](double, double) { return 1; });
  const double centre = sum([](double x, double) { return x; }) / norm;
  const double spread = sum([&](double x, double) { return (x - centre) * (x - centre); });
  const double height = sum([](double, double m) { return m; }) / norm;
  const double slope = sum([&](double x, double m) { return (x - centre) * m; }) / spread;
  const double zero = centre - height / slope;

  std::vector<double> in_slope;
  std::vector<double> in_kappa;
  for (const ScanPoint& point : points) {
    in_slope.push_back(weight(point) * (bare_mass(point) - centre) / spread);
    in_kappa.push_back((weight(point) / norm + (zero - centre) * in_slope.back()) /
                       (slope * 2 * zero * zero));
  }
  scan.intercept = height - slope * centre;
  scan.slope = {slope, error_of_sum(points, in_slope), NAN, NAN, points.size()};
  scan.chi_squared =
      has_errors ? sum([&](double x, double m) { return std::pow(m - height - slope * (x - centre), 2); })
                 : NAN;
  if (!(slope > 0 && zero > 0)) return;
  const Estimate critical{1 / (2 * zero), error_of_sum(points, in_kappa), NAN, NAN, points.size()};
  scan.critical_kappa = critical;
  const double digits =
      std::clamp(critical.error > 0 ? 1 - std::floor(std::log10(critical.error)) : 9, 4.0, 9.0);
  scan.next_kappa = std::round(critical.value * std::pow(10, digits)) / std::pow(10, digits);
}

void judge_scan(const Scan& scan, bool is_valence, Findings& findings) {
  const std::string slope = with_error(scan.slope.value, scan.slope.error);
  if (!scan.critical_kappa) {
    findings.add(
        Status::warning, scan_topic,
        "No kappa_c: the PCAC mass should rise with 1/(2 kappa), but the slope is {}. Take kappas further "
        "apart, or longer chains.",
        slope);
    return;
  }
  const double critical = scan.critical_kappa->value;
  const double low = scan.points.front().kappa;
  const double high = scan.points.back().kappa;
  const auto degrees = static_cast<double>(scan.points.size() - 2);
  Status status = status_by_chance(chance_of_chi_squared(scan.chi_squared, degrees));
  std::string doubts = status == Status::ok ? "" : " The points are not on a line: leave out the furthest.";
  const auto doubt = [&](bool holds, const char* text) {
    if (!holds) return;
    status = std::min(status, Status::unclear);
    doubts += text;
  };
  doubt(!(scan.slope.value > 3 * scan.slope.error), " The slope is too uncertain for that error to hold.");
  doubt(critical < low || critical > high, " It lies outside the scan, so it is an extrapolation.");
  doubt(is_valence, " Only the valence kappa was varied, and the sea quarks stayed as they are.");
  findings.add(status, scan_topic,
               "kappa_c = {}, from {} points with a slope of {}{}. Try kappa = {} next.{}",
               with_error(critical, scan.critical_kappa->error), scan.points.size(), slope,
               degrees > 0 && scan.chi_squared >= 0
                   ? fmt::format(" and chi^2/dof = {:.3g}/{}", scan.chi_squared, degrees)
                   : "",
               scan.next_kappa, doubts);
}

}  // namespace

std::optional<Scan> fit_scan(std::span<const Summary> ensembles, Findings& findings) {
  Scan scan;
  scan.points = sea_points(ensembles, findings);
  const bool is_valence = ensembles.size() == 1 && !has_two_kappas(scan.points);
  const bool is_reweighted = std::ranges::any_of(ensembles.front().pcac_masses, &PcacMass::is_reweighted);
  if (is_valence && !is_reweighted) scan.points = valence_points(ensembles.front());
  std::erase_if(scan.points, [](const ScanPoint& point) { return std::isnan(point.kappa); });
  if (!has_two_kappas(scan.points)) return std::nullopt;
  std::ranges::stable_sort(scan.points, {}, &ScanPoint::kappa);
  fit_line(scan);
  judge_scan(scan, is_valence, findings);
  return scan;
}

}  // namespace trefoil::analysis
