#include "results/text_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "base/errors.h"

namespace trefoil {
namespace {

bool starts_with_number(const TextRow& row) { return row.fields.front().find_first_of("+-.0123456789") == 0; }

// As C's %e writes it.
bool ends_in_exponent(const TextRow& row) {
  const std::string& last = row.fields.back();
  const std::size_t letter = last.find('e');
  return letter != std::string::npos && last.size() >= letter + 4;
}

}  // namespace

TextTable::TextTable(std::filesystem::path path) : path_(std::move(path)) {
  std::ifstream file(path_);
  if (!file) throw InputError(fmt::format("cannot open {}", path_.string()));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text;
  for (int line = 1; std::getline(file, text); ++line) {
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    std::istringstream words(text.substr(0, text.find('#')));
    TextRow row{line, {std::istream_iterator<std::string>(words), {}}, file.eof()};
    if (text.find_first_not_of("\r\t ", text.find('\r')) != std::string::npos) {
      reject(row, text.find('\0') != std::string::npos ? "not plain text; save it as ASCII or UTF-8"
                                                       : "lines end in CR alone; use LF");
    }
    if (!row.fields.empty()) rows_.push_back(std::move(row));
  }
  if (file.bad()) throw InputError(fmt::format("cannot read {}", path_.string()));
}

// What is left of a torn line may still be numbers, so its form must give it away.
void TextTable::require_whole(const TextRow& row, bool ends_in_exponents) const {
  if (!starts_with_number(row)) return;
  const bool is_narrower = &row != rows_.data() && row.fields.size() < (&row - 1)->fields.size();
  if (row.is_unfinished && is_narrower) reject(row, "the last line is unfinished");
  const bool needs_exponent = is_narrower || std::isnormal(std::strtod(row.fields.back().c_str(), nullptr));
  if (ends_in_exponents && needs_exponent && !ends_in_exponent(row)) {
    reject(row, "the line is cut short, as its last number lacks the exponent that the others have");
  }
}

std::vector<std::string> TextTable::read_sound_rows(const std::function<void(const TextRow&)>& read) const {
  const bool ends_in_exponents = 10 * std::ranges::count_if(rows_, ends_in_exponent) >=
                                 9 * std::ranges::count_if(rows_, starts_with_number);
  std::vector<std::string> complaints;
  std::vector<std::string> damaged;  // the complaints about rows of numbers
  std::size_t sound = 0;
  for (const TextRow& row : rows_) {
    try {
      require_whole(row, ends_in_exponents);
      read(row);
      ++sound;
    } catch (const InputError& error) {
      complaints.emplace_back(error.what());
      if (starts_with_number(row) && !row.is_unfinished) damaged.push_back(complaints.back());
    }
  }
  if (!complaints.empty() && damaged.size() >= sound) {
    throw InputError(damaged.empty() ? complaints.front() : damaged.front());
  }
  return complaints;
}

const std::string& TextTable::field(const TextRow& row, std::size_t column) const {
  if (column >= row.fields.size()) reject(row, fmt::format("column {} is missing", column + 1));
  return row.fields[column];
}

void TextTable::reject_field(const TextRow& row, std::size_t column, std::string_view kind) const {
  reject(row, fmt::format("column {} should be {}, not \"{}\" (blanks separate the columns, decimals follow "
                          "a point, and a heading starts with #)",
                          column + 1, kind, row.fields[column].substr(0, 40)));
}

// Unlike from_chars, strtod rounds what is too small, as exp(-dH) is after a spike.
double TextTable::real(const TextRow& row, std::size_t column) const {
  const std::string& text = field(row, column);
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (end != text.c_str() + text.size()) reject_field(row, column, "a number");
  return value;
}

double TextTable::finite(const TextRow& row, std::size_t column) const {
  const double value = real(row, column);
  if (!std::isfinite(value)) reject(row, fmt::format("column {} is not finite", column + 1));
  return value;
}

std::int64_t TextTable::integer(const TextRow& row, std::size_t column) const {
  std::string_view digits = field(row, column);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  std::int64_t value = 0;
  const auto [end, status] = std::from_chars(digits.begin(), digits.end(), value);
  if (status != std::errc() || end != digits.end()) reject_field(row, column, "a whole number");
  return value;
}

void TextTable::reject(const TextRow& row, std::string_view problem) const {
  const auto has_zero = [](const std::string& text) { return text.find('\0') != std::string::npos; };
  if (std::ranges::any_of(row.fields, has_zero)) problem = "not plain text; save it as ASCII or UTF-8";
  throw InputError(fmt::format("{}:{}: {}", path_.string(), row.line, problem));
}

std::string count_and_first(std::string_view what, const std::vector<std::string>& causes) {
  return fmt::format("{}: {}. The first is {}.", what, causes.size(), causes.front());
}

}  // namespace trefoil
