// Values in the text of a file's header.
#pragma once

#include <algorithm>
#include <cctype>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>

namespace trefoil {

// Without the white space and the NULs around it.
inline std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(blanks) + 1 - first));
}

// With a space for each control character, so that it stays on its line.
inline std::string on_one_line(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return text;
}

// Nothing, unless the text is one number.
template <class Number>
std::optional<Number> number_in(const std::string& text, decltype(std::dec)* base = std::dec) {
  std::istringstream stream(text);
  Number number{};
  if (std::string rest; !(stream >> base >> number) || stream >> rest) return std::nullopt;
  return number;
}

}  // namespace trefoil
