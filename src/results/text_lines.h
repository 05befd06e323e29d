// Tells the lines of a file that gains rows apart: ours, comments, and whatever else has got there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil {

// A row is a trajectory's number and then numbers, perhaps as "name = number". In forces.txt a trajectory has
// the line "# trajectory N" and the force lines after it.
struct TextLine {
  std::string_view text;                   // with its newline, if it has one
  std::optional<std::int64_t> trajectory;  // only for a line of ours
  bool is_foreign = false;                 // neither ours, nor a comment, nor empty
  std::vector<std::string_view> words;     // of a row
};

std::vector<TextLine> text_lines(std::string_view text);

// The text less the rows of trajectory `end` and later ones that follow its last earlier row, and less a last
// line that a kill has cut short. Every other line stays.
struct RewoundText {
  std::string kept;
  std::vector<std::int64_t> cut;  // the trajectories of the lines that went
};

RewoundText rewind_text(std::string_view text, std::int64_t end);

// The text with `rows` in place of the lines of their trajectory, or else before those of later ones.
std::string with_rows(std::string_view text, std::int64_t trajectory, std::string_view rows);

}  // namespace trefoil
