// Files of numbers in columns, as tmLQCD and trefoil write them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil {

struct TextRow {
  int line = 0;
  std::vector<std::string> fields;
  bool is_unfinished = false;  // the file ends in it, without a newline
};

// Fields are separated by blanks; `#` starts a comment. Every error is an InputError that names the line.
class TextTable {
 public:
  explicit TextTable(std::filesystem::path path);

  const std::vector<TextRow>& rows() const { return rows_; }

  // Calls `read` for each row, and returns the complaints about those that it rejects, or that are cut short.
  // Throws the first complaint if no more rows of numbers are sound than not: such a file has another format.
  std::vector<std::string> read_sound_rows(const std::function<void(const TextRow&)>& read) const;

  double real(const TextRow& row, std::size_t column) const;
  double finite(const TextRow& row, std::size_t column) const;
  std::int64_t integer(const TextRow& row, std::size_t column) const;
  [[noreturn]] void reject(const TextRow& row, std::string_view problem) const;

 private:
  void require_whole(const TextRow& row, bool ends_in_exponents) const;
  const std::string& field(const TextRow& row, std::size_t column) const;
  [[noreturn]] void reject_field(const TextRow& row, std::size_t column, std::string_view kind) const;

  std::filesystem::path path_;
  std::vector<TextRow> rows_;
};

// "WHAT: 3. The first is CAUSE.", for a list of causes that is not empty.
std::string count_and_first(std::string_view what, const std::vector<std::string>& causes);

}  // namespace trefoil
