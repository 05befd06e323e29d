#include "analysis/compare/compare.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/errors.h"

namespace trefoil::analysis {
namespace {

// Both chains test the same uniform number. If their chances to accept are closer than this, it is unlikely
// to have fallen between them.
constexpr double smallest_gap_for_opposite_decisions = 1e-3;
constexpr double largest_pull_of_means = 4;
constexpr std::size_t fewest_rows_for_means = 100;

// 0 for equal values, infinities and NaN included; infinite if only one is a NaN.
double distance_between(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a - b) ? INFINITY : std::abs(a - b);
}

double dh_distance(const ComparedRow& row) {
  const double size = std::fmin(std::abs(row.a.dh), std::abs(row.b.dh));
  return distance_between(row.a.dh, row.b.dh) / (std::isfinite(size) ? std::max(size, 1.0) : 1.0);
}

// The first column that is not the same, or nothing.
std::string unequal_column(const TrajectoryRow& a, const TrajectoryRow& b) {
  if (a.plaquette != b.plaquette) return "the plaquette";
  if (distance_between(a.dh, b.dh) != 0) return "dH";
  if (a.accepted != b.accepted) return "the accept flag";
  if (a.rectangle != b.rectangle) return "the rectangle";
  if (a.iterations != b.iterations) return "an iteration count";
  return {};
}

// Follows the differences of one column along the chain.
class GrowthBound {
 public:
  GrowthBound(double tolerance, double growth) : tolerance_(tolerance), growth_(growth) {}

  Agreement judge(double difference) {
    const double before = largest_;
    largest_ = std::max(largest_, difference);
    if (difference <= tolerance_) return Agreement::within_tolerance;
    return difference <= growth_ * before ? Agreement::grown_from_rounding : Agreement::differs;
  }

 private:
  double tolerance_;
  double growth_;
  double largest_ = 0;
};

void judge_exactly(std::vector<ComparedRow>& rows) {
  for (ComparedRow& row : rows) {
    const std::string column = unequal_column(row.a, row.b);
    if (column.empty()) continue;
    row.agreement = Agreement::differs;
    row.reason = column + " is not the same";
  }
}

void judge_by_tolerances(std::vector<ComparedRow>& rows, const Tolerances& tolerances) {
  GrowthBound plaquette_bound(tolerances.plaquette, tolerances.growth);
  GrowthBound dh_bound(tolerances.dh, tolerances.growth);
  // After opposite decisions the fields are unrelated, and only means can be compared.
  bool unrelated = false;
  bool differs = false;
  for (ComparedRow& row : rows) {
    const double plaquette_distance = distance_between(row.a.plaquette, row.b.plaquette);
    const Agreement plaquette = plaquette_bound.judge(plaquette_distance);
    const Agreement dh = dh_bound.judge(dh_distance(row));
    if (unequal_column(row.a, row.b).empty()) continue;
    if (unrelated) {
      row.agreement = Agreement::grown_from_rounding;
    } else if (row.a.accepted != row.b.accepted) {
      const double gap = std::abs(acceptance_probability(row.a.dh) - acceptance_probability(row.b.dh));
      unrelated =
          !differs && dh == Agreement::grown_from_rounding && gap > smallest_gap_for_opposite_decisions;
      row.agreement = unrelated ? Agreement::grown_from_rounding : Agreement::differs;
      row.reason = fmt::format("only {} accepted it, with dH = {:.6g} in A and {:.6g} in B",
                               row.a.accepted ? 'A' : 'B', row.a.dh, row.b.dh);
    } else {
      row.agreement = std::max(plaquette, dh);
      // What follows a real difference is no rounding.
      if (differs && row.agreement == Agreement::grown_from_rounding) row.agreement = Agreement::differs;
      row.reason =
          fmt::format("the plaquette differs by {:.1e} (tolerance {:g}) and dH by {:.1e} (tolerance {:g})",
                      plaquette_distance, tolerances.plaquette, dh_distance(row), tolerances.dh);
    }
    differs = differs || row.agreement == Agreement::differs;
  }
}

// Chains that rounding has carried apart must still sample the same distribution.
void judge_means(Comparison& comparison, std::span<const ComparedRow> parted) {
  if (parted.size() < fewest_rows_for_means) return;
  History a;
  History b;
  for (const ComparedRow& row : parted) {
    a.add(row.a.number, row.a.plaquette);
    b.add(row.b.number, row.b.plaquette);
  }
  const Estimate mean_a = estimate_mean(a);
  const Estimate mean_b = estimate_mean(b);
  const double pull = std::abs(mean_a.value - mean_b.value) / std::hypot(mean_a.error, mean_b.error);
  if (pull > largest_pull_of_means) comparison.verdict = Agreement::differs;
  comparison.explanation +=
      fmt::format(" From there on the mean plaquettes are {} and {}, {:.1f} errors apart.",
                  with_error(mean_a.value, mean_a.error), with_error(mean_b.value, mean_b.error), pull);
}

void give_verdict(Comparison& comparison, bool exact) {
  const auto& rows = comparison.rows;
  const auto first_worst = std::ranges::max_element(rows, {}, &ComparedRow::agreement);
  comparison.verdict = first_worst->agreement;
  switch (comparison.verdict) {
    case Agreement::identical:
      comparison.explanation = "Every column but the time is the same.";
      break;
    case Agreement::within_tolerance:
      comparison.explanation = "Every trajectory is within the tolerances.";
      break;
    case Agreement::grown_from_rounding:
      comparison.explanation = fmt::format(
          "The chains start alike and drift apart as rounding grows; they leave the tolerances at trajectory "
          "{}.",
          first_worst->a.number);
      judge_means(comparison, {first_worst, rows.end()});
      break;
    case Agreement::differs:
      comparison.explanation =
          fmt::format("The chains part at trajectory {}: {}.", first_worst->a.number, first_worst->reason);
      if (exact) break;
      comparison.explanation +=
          first_worst == rows.begin()
              ? " It is their first in common: check the start field, seed, solver tolerances "
                "and, with ReproduceRandomNumbers = no, the --ranks of the import."
              : " The differences before it are too small to have grown into this.";
  }
}

}  // namespace

Comparison compare_chains(const TrajectoryTable& a, const TrajectoryTable& b, const Tolerances& tolerances) {
  Comparison comparison;
  for (const TrajectoryRow& row : a.rows) {
    const auto match = std::ranges::lower_bound(b.rows, row.number, {}, &TrajectoryRow::number);
    if (match != b.rows.end() && match->number == row.number) {
      comparison.rows.push_back({row, *match, Agreement::identical, {}});
    }
  }
  if (comparison.rows.empty()) {
    throw InputError(fmt::format("no trajectory in common: A has numbers {} to {}, and B has {} to {}",
                                 a.rows.front().number, a.rows.back().number, b.rows.front().number,
                                 b.rows.back().number));
  }
  comparison.only_in_a = a.rows.size() - comparison.rows.size();
  comparison.only_in_b = b.rows.size() - comparison.rows.size();
  if (tolerances.exact) {
    judge_exactly(comparison.rows);
  } else {
    judge_by_tolerances(comparison.rows, tolerances);
  }
  give_verdict(comparison, tolerances.exact);
  return comparison;
}

}  // namespace trefoil::analysis
