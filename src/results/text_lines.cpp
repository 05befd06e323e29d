#include "results/text_lines.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace trefoil {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view block_heading = "# trajectory ";
constexpr std::string_view block_line = "# squared force";

std::vector<std::string_view> split_at_blanks(std::string_view line) {
  std::vector<std::string_view> words;
  for (std::size_t at = line.find_first_not_of(blanks); at != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(blanks, at);
    words.push_back(line.substr(at, end - at));
    at = line.find_first_not_of(blanks, end);
  }
  return words;
}

template <class Number>
std::optional<Number> whole_word_as(std::string_view word) {
  Number number{};
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
  return error != std::errc::invalid_argument && end == word.end() ? std::optional(number) : std::nullopt;
}

bool has_values_only(const std::vector<std::string_view>& words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const bool is_name = words[i].ends_with('=') || (i + 1 < words.size() && words[i + 1] == "=");
    if (!is_name && !whole_word_as<double>(words[i])) return false;
  }
  return words.size() > 1;
}

// What a kill leaves of a line, or a crash of the node, after which unwritten blocks read as zeros.
bool is_torn(const TextLine& line, std::int64_t end) {
  const std::string_view text = line.text;
  if (text.find('\0') != std::string_view::npos) return true;
  if (text.ends_with('\n')) return false;
  if (text.starts_with(block_heading) || block_heading.starts_with(text)) return true;
  if (block_line.starts_with(text)) return true;
  if (text.find_first_not_of(" -0123456789") == std::string_view::npos) return true;
  if (line.words.empty() || !(whole_word_as<std::int64_t>(line.words[0]) >= end)) return false;
  // Only its last word can be cut short.
  const std::vector whole(line.words.begin(), line.words.end() - 1);
  return whole.size() < 2 || has_values_only(whole);
}

}  // namespace

std::vector<TextLine> text_lines(std::string_view text) {
  std::vector<TextLine> lines;
  std::optional<std::int64_t> block;
  while (!text.empty()) {
    TextLine& line = lines.emplace_back();
    line.text = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    text.remove_prefix(line.text.size());
    // An editor may put a byte-order mark first.
    const std::string_view content = line.text.substr(line.text.starts_with("\xef\xbb\xbf") ? 3 : 0);
    line.words = split_at_blanks(content.substr(0, content.find('#')));
    if (!line.words.empty()) {
      if (has_values_only(line.words)) line.trajectory = whole_word_as<std::int64_t>(line.words[0]);
      line.is_foreign = !line.trajectory;
    } else if (content.starts_with(block_heading) && content.ends_with('\n')) {
      const std::vector<std::string_view> rest = split_at_blanks(content.substr(block_heading.size()));
      if (rest.size() == 1) line.trajectory = block = whole_word_as<std::int64_t>(rest[0]);
    } else if (content.starts_with(block_line)) {
      line.trajectory = block;
    }
  }
  return lines;
}

RewoundText rewind_text(std::string_view text, std::int64_t end) {
  const std::vector<TextLine> lines = text_lines(text);
  std::size_t tail = lines.size();
  while (tail > 0 && lines[tail - 1].trajectory.value_or(end) >= end) --tail;
  RewoundText result;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const TextLine& line = lines[i];
    if (i < tail || !(line.trajectory || is_torn(line, end))) {
      result.kept += line.text;
    } else if (line.trajectory) {
      result.cut.push_back(*line.trajectory);
    } else if (line.words.size() > 1) {
      result.cut.push_back(whole_word_as<std::int64_t>(line.words[0]).value_or(end));
    }
  }
  // Earlier rows were synced with the checkpoint, so only an editor can have taken their newline.
  if (!result.kept.empty() && !result.kept.ends_with('\n')) result.kept += '\n';
  return result;
}

std::string with_rows(std::string_view text, std::int64_t trajectory, std::string_view rows) {
  std::string result;
  for (const TextLine& line : text_lines(text)) {
    if (line.trajectory >= trajectory) result += std::exchange(rows, {});
    if (line.trajectory != trajectory) result += line.text;
    if (!result.empty() && !result.ends_with('\n')) result += '\n';
  }
  return result += rows;
}

}  // namespace trefoil
