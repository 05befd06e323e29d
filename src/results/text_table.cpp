#include "results/text_table.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>

#include "base/errors.h"

namespace trefoil {

TextTable::TextTable(std::filesystem::path path) : path_(std::move(path)) {
  std::ifstream file(path_);
  if (!file) throw InputError(fmt::format("cannot open {}", path_.string()));
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string text;
  for (int line = 1; std::getline(file, text); ++line) {
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    std::istringstream words(text.substr(0, text.find('#')));
    TextRow row{line, {std::istream_iterator<std::string>(words), {}}};
    if (row.fields.empty()) continue;
    if (text.find('\0') != std::string::npos) reject(row, "not plain text; save it as ASCII or UTF-8");
    if (text.find('\r') < text.find_last_not_of("\r\t ")) reject(row, "lines end in CR alone; use LF");
    dropped_unfinished_line_ = file.eof() && !rows_.empty() && row.fields.size() < rows_.back().fields.size();
    if (!dropped_unfinished_line_) rows_.push_back(std::move(row));
  }
}

const std::string& TextTable::field(const TextRow& row, std::size_t column) const {
  if (column >= row.fields.size()) reject(row, fmt::format("column {} is missing", column + 1));
  return row.fields[column];
}

void TextTable::reject_field(const TextRow& row, std::size_t column, std::string_view kind) const {
  reject(row,
         fmt::format("column {} should be {}, not \"{:.40}\" (blanks separate the columns, decimals follow "
                     "a point, and a heading starts with #)",
                     column + 1, kind, row.fields[column]));
}

// Unlike from_chars, strtod rounds what is too small, as exp(-dH) is after a spike.
double TextTable::real(const TextRow& row, std::size_t column) const {
  char* end = nullptr;
  const double value = std::strtod(field(row, column).c_str(), &end);
  if (*end != '\0') reject_field(row, column, "a number");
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
  throw InputError(fmt::format("{}:{}: {}", path_.string(), row.line, problem));
}

}  // namespace trefoil
