// Words and numbers as both input languages spell them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trefoil::config {

constexpr std::size_t max_input_bytes = std::size_t{256} * 1024;

// Reads no further than it takes to see that a file is too long.
std::string read_text(const std::filesystem::path& file);
void require_short(std::string_view text, const std::filesystem::path& file);

bool same_word(std::string_view a, std::string_view b);  // ignores case
bool is_ascii(std::string_view text);
bool is_name(std::string_view text);
constexpr const char* name_form = "a name of letters, digits, _ and -";

// The candidate that takes the fewest edits to reach.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

// `wanted`, or if that is taken the first of wanted_2, wanted_3, ... that is not.
std::string unused_name(const std::string& wanted, const std::vector<std::string>& taken);

// The user's text, cut short and made safe for a message.
std::string shown(std::string_view text);

// "a, b or c".
std::string alternatives(const std::vector<std::string>& words);

// Nothing unless all of `text` is a finite number.
std::optional<double> to_real(std::string_view text);

// The fewest digits that read back exactly, in a form that YAML 1.1 also takes for a number.
std::string real_text(double value);

}  // namespace trefoil::config
