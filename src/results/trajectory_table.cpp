#include "results/trajectory_table.h"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <numeric>

#include "base/errors.h"
#include "results/text_table.h"

namespace trefoil {
namespace {

constexpr std::size_t digits_of_a_number = 8;

bool is_whole_number(const std::string& text) {
  return text.find_first_not_of("+-0123456789") == std::string::npos;
}

// P, dH, exp(-dH), the counts, accepted, seconds, and perhaps R.
TrajectoryRow parse_columns(const TextTable& table, const TextRow& text, std::size_t first,
                            std::size_t flag_column) {
  TrajectoryRow row;
  row.plaquette = table.real(text, first);
  row.dh = table.real(text, first + 1);
  table.real(text, first + 2);
  for (std::size_t column = first + 3; column < flag_column; ++column) {
    row.iterations.push_back(table.integer(text, column));
  }
  const std::int64_t flag = table.integer(text, flag_column);
  if (flag != 0 && flag != 1) {
    table.reject(text,
                 fmt::format("column {} should be the accept flag, 0 or 1, not {}", flag_column + 1, flag));
  }
  if (!(std::abs(row.plaquette) <= 1)) {
    table.reject(text, fmt::format("column {} should be a plaquette, between -1 and 1", first + 1));
  }
  row.accepted = flag == 1;
  row.seconds = table.real(text, flag_column + 1);
  if (text.fields.size() > flag_column + 2) row.rectangle = table.real(text, flag_column + 2);
  return row;
}

// The counts come in pairs, so an odd width means that R is there.
TrajectoryRow parse_numbered(const TextTable& table, const TextRow& text) {
  const std::int64_t number = table.integer(text, 0);
  const std::size_t width = text.fields.size();
  if (width < 6) table.reject(text, fmt::format("{} columns, but output.data has at least 6", width));
  TrajectoryRow row = parse_columns(table, text, 1, width - 2 - width % 2);
  row.number = number;
  return row;
}

// Until October 2012 tmLQCD wrote no trajectory number, and until 2008 three counts for each monomial.
bool is_unnumbered(const TextRow& text) {
  const std::size_t width = text.fields.size();
  return width >= 5 && text.fields[0].starts_with("0.") && !is_whole_number(text.fields[width - 1]);
}

TrajectoryRow parse_unnumbered(const TextTable& table, const TextRow& text) {
  const std::size_t width = text.fields.size();
  return parse_columns(table, text, 0, is_whole_number(text.fields[width - 2]) ? width - 2 : width - 3);
}

// After a kill in mid-line, tmLQCD's next job writes its first row onto the stump. That row starts with a
// number of eight digits, and is known for one by its dH and exp(-dH).
std::optional<TrajectoryRow> row_after_stump(const TextTable& table, const TextRow& text) {
  for (std::size_t start = text.fields.size(); start-- > 0;) {
    const std::string& joint = text.fields[start];
    if (joint.size() < digits_of_a_number) continue;
    TextRow tail{text.line, {text.fields.begin() + static_cast<std::ptrdiff_t>(start), text.fields.end()}};
    tail.fields.front() = joint.substr(joint.size() - digits_of_a_number);
    try {
      TrajectoryRow row = parse_numbered(table, tail);
      if (std::abs(table.real(tail, 3) * std::exp(row.dh) - 1) < 1e-5) return row;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

class RowReader {
 public:
  explicit RowReader(const TextTable& table) : table_(table) {}

  // In the order of the file.
  std::vector<TrajectoryRow> read(std::vector<std::string>& notes) && {
    const std::vector<std::string> complaints =
        table_.read_sound_rows([&](const TextRow& text) { add(text); });
    if (!complaints.empty()) notes.push_back(count_and_first("Lines left out", complaints));
    if (!stumps_.empty()) notes.push_back(count_and_first("Torn lines left out before a whole row", stumps_));
    if (unnumbered_ > 0) number_the_first_rows(notes);
    leave_out_misnumbered(notes);
    return std::move(rows_);
  }

 private:
  void add(const TextRow& text) {
    if (unnumbered_ == std::ssize(rows_) && is_unnumbered(text)) {
      rows_.push_back(parse_unnumbered(table_, text));
      ++unnumbered_;
      return;
    }
    try {
      TrajectoryRow row = parse_numbered(table_, text);
      // A stump within the number leaves a line that parses, with too many digits.
      const bool follows = !rows_.empty() && row.number == rows_.back().number + 1;
      if (follows || text.fields.front().size() <= digits_of_a_number || !add_after_stump(text)) {
        rows_.push_back(std::move(row));
      }
    } catch (const InputError&) {
      if (!add_after_stump(text)) throw;
    }
  }

  bool add_after_stump(const TextRow& text) {
    const std::optional<TrajectoryRow> row = row_after_stump(table_, text);
    if (!row) return false;
    rows_.push_back(*row);
    stumps_.push_back(fmt::format("line {}", text.line));
    return true;
  }

  void number_the_first_rows(std::vector<std::string>& notes) {
    const std::int64_t first = unnumbered_ < std::ssize(rows_) ? rows_[unnumbered_].number - unnumbered_ : 0;
    for (std::int64_t i = 0; i < unnumbered_; ++i) rows_[i].number = first + i;
    notes.push_back(
        fmt::format("{} rows have no trajectory number, as tmLQCD wrote them until 2012. They count from {}.",
                    unnumbered_, first));
  }

  // One bad digit would move a row far away, or put it in the place of another.
  void leave_out_misnumbered(std::vector<std::string>& notes) {
    std::vector<std::string> causes;
    for (std::size_t i = 1; i + 1 < rows_.size(); ++i) {
      const std::int64_t before = rows_[i - 1].number;
      const std::int64_t number = rows_[i].number;
      if (rows_[i + 1].number != before + 2 || (number >= before && number <= before + 2)) continue;
      causes.push_back(fmt::format("{}, between {} and {}", number, before, before + 2));
      rows_.erase(rows_.begin() + static_cast<std::ptrdiff_t>(i));
    }
    if (!causes.empty()) notes.push_back(count_and_first("Rows left out for a number out of place", causes));
  }

  const TextTable& table_;
  std::vector<TrajectoryRow> rows_;
  std::int64_t unnumbered_ = 0;
  std::vector<std::string> stumps_;
};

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
  TrajectoryTable table;
  const std::vector<TrajectoryRow> rows = RowReader(text).read(table.notes);
  if (rows.empty()) throw InputError(fmt::format("{} holds no trajectory", file.string()));

  std::map<std::int64_t, const TrajectoryRow*> by_number;
  for (const TrajectoryRow& row : rows) by_number[row.number] = &row;
  for (const auto& [number, row] : by_number) table.rows.push_back(*row);
  if (const std::size_t repeated = rows.size() - table.rows.size(); repeated > 0) {
    table.notes.push_back(fmt::format(
        "Trajectory numbers repeat, in {} of the rows. The last row of each number is used.", repeated));
  }
  const std::int64_t span = table.rows.back().number - table.rows.front().number + 1;
  if (const std::int64_t missing = span - std::ssize(table.rows); missing > 0) {
    table.notes.push_back(
        fmt::format("The numbering has gaps: no row for {} of {} trajectories.", missing, span));
  }
  return table;
}

std::filesystem::path run_folder(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) return path;
  return path.has_parent_path() ? path.parent_path() : ".";
}

double acceptance_probability(double dh) { return std::isnan(dh) ? 0 : std::exp(-std::max(dh, 0.0)); }

}  // namespace trefoil
