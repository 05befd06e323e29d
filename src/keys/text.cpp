#include "keys/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <fstream>
#include <numeric>
#include <system_error>

#include "base/errors.h"

namespace trefoil::config {
namespace {

constexpr std::size_t max_name_length = 64;

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[j]) ? 0 : 2);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string read_text(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(max_input_bytes + 1, '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (stream.fail() && !stream.eof()) {
    throw InputError(
        fmt::format("{}: cannot be read: {}", file.string(), std::generic_category().message(errno)));
  }
  text.resize(static_cast<std::size_t>(stream.gcount()));
  return text;
}

void require_short(std::string_view text, const std::filesystem::path& file) {
  if (text.size() > max_input_bytes) {
    throw InputError(fmt::format("{}: is longer than the limit of {} KiB for an input", file.string(),
                                 max_input_bytes / 1024));
  }
}

bool same_word(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), same_letter);
}

bool is_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](unsigned char c) { return c < 0x80; });
}

bool is_name(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !text.empty() && text.size() <= max_name_length && std::all_of(text.begin(), text.end(), allowed);
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
  word = word.substr(0, max_name_length);
  const auto distance = [word](const std::string& other) {
    return static_cast<double>(edit_distance(word, other)) / static_cast<double>(word.size() + other.size());
  };
  return std::ranges::min(candidates, {}, distance);
}

std::string unused_name(const std::string& wanted, const std::vector<std::string>& taken) {
  const std::string stem = wanted.substr(0, max_name_length - 4);
  std::string name = wanted.substr(0, max_name_length);
  for (int n = 2; std::find(taken.begin(), taken.end(), name) != taken.end(); ++n) {
    name = fmt::format("{}_{}", stem, n);
  }
  return name;
}

std::string shown(std::string_view text) {
  std::string result = "'";
  for (const unsigned char c : text.substr(0, max_name_length)) {
    result += std::isprint(c) != 0 ? std::string(1, static_cast<char>(c)) : fmt::format("\\x{:02x}", c);
  }
  result += text.size() > max_name_length ? "...'" : "'";
  return is_ascii(text) ? result : result + " (which holds a character that is not ASCII)";
}

std::string alternatives(const std::vector<std::string>& words) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (i > 0) text += i + 1 < words.size() ? ", " : " or ";
    text += words[i];
  }
  return text;
}

std::optional<double> to_real(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value + 0.0;  // -0 becomes 0
}

std::string real_text(double value) {
  std::string text = fmt::format("{}", value + 0.0);
  const std::size_t exponent = text.find('e');
  if (exponent != std::string::npos && text.find('.') == std::string::npos) text.insert(exponent, ".0");
  return text;
}

}  // namespace trefoil::config
