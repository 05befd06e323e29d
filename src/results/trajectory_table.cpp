#include "results/trajectory_table.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>

#include "base/errors.h"
#include "results/text_table.h"

namespace trefoil {
namespace {

// n, P, dH, exp(-dH), pairs of counts, accepted, seconds, and perhaps R: so an odd width means that R is
// there.
TrajectoryRow parse_trajectory(const TextTable& table, const TextRow& text) {
  TrajectoryRow row;
  row.number = table.integer(text, 0);
  const std::size_t width = text.fields.size();
  if (width < 6) table.reject(text, fmt::format("{} columns, but output.data has at least 6", width));
  const std::size_t flag_column = width - 2 - width % 2;
  row.plaquette = table.real(text, 1);
  row.dh = table.real(text, 2);
  table.real(text, 3);
  for (std::size_t column = 4; column < flag_column; ++column) {
    row.iterations.push_back(table.integer(text, column));
  }
  const std::int64_t flag = table.integer(text, flag_column);
  if (flag != 0 && flag != 1) {
    table.reject(text,
                 fmt::format("column {} should be the accept flag, 0 or 1, not {}", flag_column + 1, flag));
  }
  if (!(std::abs(row.plaquette) <= 1)) table.reject(text, "column 2 should be a plaquette, between -1 and 1");
  row.accepted = flag == 1;
  row.seconds = table.real(text, flag_column + 1);
  if (width % 2 == 1) row.rectangle = table.real(text, width - 1);
  return row;
}

}  // namespace

std::int64_t TrajectoryRow::total_iterations() const {
  return std::accumulate(iterations.begin(), iterations.end(), std::int64_t{0});
}

History TrajectoryTable::history(const std::function<double(const TrajectoryRow&)>& column) const {
  History history;
  for (const TrajectoryRow& row : rows) history.add(row.number, column(row));
  return history;
}

TrajectoryTable read_trajectories(const std::filesystem::path& path) {
  const auto file = std::filesystem::is_directory(path) ? path / "output.data" : path;
  const TextTable text(file);
  std::map<std::int64_t, TrajectoryRow> by_number;
  for (const TextRow& line : text.rows()) {
    const TrajectoryRow row = parse_trajectory(text, line);
    by_number[row.number] = row;
  }
  if (by_number.empty()) throw InputError(fmt::format("{} holds no trajectory", file.string()));

  TrajectoryTable table;
  for (auto& [number, row] : by_number) table.rows.push_back(std::move(row));
  if (const std::size_t repeated = text.rows().size() - table.rows.size(); repeated > 0) {
    table.notes.push_back(fmt::format(
        "Trajectory numbers repeat, in {} of the rows. The last row of each number is used.", repeated));
  }
  const std::int64_t span = table.rows.back().number - table.rows.front().number + 1;
  if (const std::int64_t missing = span - std::ssize(table.rows); missing > 0) {
    table.notes.push_back(
        fmt::format("The numbering has gaps: no row for {} of {} trajectories.", missing, span));
  }
  if (text.dropped_unfinished_line())
    table.notes.emplace_back("The last line is unfinished, and is left out.");
  return table;
}

std::filesystem::path run_folder(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) return path;
  return path.has_parent_path() ? path.parent_path() : ".";
}

double acceptance_probability(double dh) { return std::isnan(dh) ? 0 : std::exp(-std::max(dh, 0.0)); }

}  // namespace trefoil
