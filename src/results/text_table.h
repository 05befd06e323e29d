// Files of numbers in columns, as tmLQCD and trefoil write them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil {

struct TextRow {
  int line = 0;
  std::vector<std::string> fields;
};

// Fields are separated by blanks; `#` starts a comment. Every error is an InputError that names the line.
class TextTable {
 public:
  explicit TextTable(std::filesystem::path path);

  const std::vector<TextRow>& rows() const { return rows_; }
  // A last line without a newline, and with fewer fields than the one before, is still being written.
  bool dropped_unfinished_line() const { return dropped_unfinished_line_; }

  double real(const TextRow& row, std::size_t column) const;
  std::int64_t integer(const TextRow& row, std::size_t column) const;
  [[noreturn]] void reject(const TextRow& row, std::string_view problem) const;

 private:
  const std::string& field(const TextRow& row, std::size_t column) const;
  [[noreturn]] void reject_field(const TextRow& row, std::size_t column, std::string_view kind) const;

  std::filesystem::path path_;
  std::vector<TextRow> rows_;
  bool dropped_unfinished_line_ = false;
};

}  // namespace trefoil
