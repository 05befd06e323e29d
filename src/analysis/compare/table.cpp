// The text that `compare` prints.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/compare.h"

namespace trefoil::analysis {
namespace {

constexpr std::size_t longest_full_table = 30;
constexpr std::size_t rows_at_each_end = 5;
constexpr std::size_t rows_around_a_change = 3;

std::string_view agreement_name(Agreement agreement) {
  constexpr std::string_view names[] = {"identical", "agrees", "rounding", "differs"};
  return names[static_cast<int>(agreement)];
}

std::vector<bool> rows_to_show(const std::vector<ComparedRow>& rows, bool every_row) {
  std::vector<bool> shown(rows.size(), every_row || rows.size() <= longest_full_table);
  const auto show_around = [&](std::size_t centre, std::size_t reach) {
    for (std::size_t i = centre - std::min(centre, reach); i <= centre + reach && i < rows.size(); ++i) {
      shown[i] = true;
    }
  };
  show_around(0, rows_at_each_end - 1);
  show_around(rows.size() - 1, rows_at_each_end - 1);
  Agreement worst = Agreement::identical;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].agreement > worst) show_around(i, rows_around_a_change);
    worst = std::max(worst, rows[i].agreement);
  }
  return shown;
}

std::string row_table(const std::vector<ComparedRow>& rows, bool every_row) {
  std::string text =
      fmt::format("{:>10}  {:>14}  {:>8}  {:>12}  {:>8}  {:>8}  {:>19}  {:>8}\n", "trajectory", "plaquette A",
                  "B - A", "dH A", "B - A", "accepted", "iterations A, B", "speed-up");
  const std::vector<bool> shown = rows_to_show(rows, every_row);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto& [a, b, agreement, reason] = rows[i];
    if (shown[i]) {
      text += fmt::format(
          "{:>10}  {:14.12f}  {:+8.1e}  {:12.6g}  {:+8.1e}  {:>6d} {:d}  {:>9} {:>9}  {:8.2f}  {}\n",
          a.number, a.plaquette, b.plaquette - a.plaquette, a.dh, b.dh - a.dh, a.accepted, b.accepted,
          a.total_iterations(), b.total_iterations(), a.seconds / b.seconds, agreement_name(agreement));
    } else if (shown[i - 1]) {
      text += fmt::format("{:>10}\n", "...");
    }
  }
  return text;
}

// Monomial by monomial, if both chains have the same columns throughout.
std::string iteration_table(const std::vector<ComparedRow>& rows) {
  const std::size_t columns = rows.front().a.iterations.size();
  const auto same_columns = [&](const ComparedRow& row) {
    return row.a.iterations.size() == columns && row.b.iterations.size() == columns;
  };
  if (!std::ranges::all_of(rows, same_columns))
    return "\nThe chains do not have the same iteration columns.\n";
  if (columns == 0) return {};
  const auto mean = [&](TrajectoryRow ComparedRow::*chain, std::size_t column) {
    double sum = 0;
    for (const ComparedRow& row : rows) sum += static_cast<double>((row.*chain).iterations[column]);
    return sum / static_cast<double>(rows.size());
  };
  std::string text = fmt::format("\n{:<26}{:>10}{:>10}{:>10}{:>10}\n", "Iterations per trajectory",
                                 "action A", "action B", "force A", "force B");
  for (std::size_t column = 0; column < columns; column += 2) {
    text += fmt::format("{:<26}{:10.0f}{:10.0f}{:10.0f}{:10.0f}\n",
                        fmt::format("  columns {} and {}", column + 5, column + 6),
                        mean(&ComparedRow::a, column), mean(&ComparedRow::b, column),
                        mean(&ComparedRow::a, column + 1), mean(&ComparedRow::b, column + 1));
  }
  return text;
}

std::string comparison_totals(const Comparison& comparison) {
  double plaquette = 0;
  double dh = 0;
  double seconds_a = 0;
  double seconds_b = 0;
  int accepted_a = 0;
  int accepted_b = 0;
  for (const auto& [a, b, agreement, reason] : comparison.rows) {
    plaquette = std::fmax(plaquette, std::abs(a.plaquette - b.plaquette));
    dh = std::fmax(dh, std::abs(a.dh - b.dh));
    seconds_a += a.seconds;
    seconds_b += b.seconds;
    accepted_a += a.accepted ? 1 : 0;
    accepted_b += b.accepted ? 1 : 0;
  }
  const auto count = static_cast<double>(comparison.rows.size());
  return fmt::format(
      "\nTrajectories        {} in common, {} only in A, {} only in B\n"
      "Largest difference  {:.1e} in the plaquette, {:.1e} in dH\n"
      "Accepted            {} in A, {} in B\n"
      "Speed-up of B       {:.2f} ({:.4g} s per trajectory in A, {:.4g} s in B)\n",
      comparison.rows.size(), comparison.only_in_a, comparison.only_in_b, plaquette, dh, accepted_a,
      accepted_b, seconds_a / seconds_b, seconds_a / count, seconds_b / count);
}

}  // namespace

std::string format_comparison(const Comparison& comparison, bool every_row) {
  const bool rounding = comparison.verdict == Agreement::grown_from_rounding;
  return row_table(comparison.rows, every_row) + iteration_table(comparison.rows) +
         comparison_totals(comparison) +
         fmt::format("\nVerdict: {}. {}\n",
                     rounding ? "agrees up to rounding" : agreement_name(comparison.verdict),
                     comparison.explanation);
}

}  // namespace trefoil::analysis
