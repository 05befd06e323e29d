// The grammar of tmLQCD's input: global keywords, and blocks of keywords.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trefoil::config::tmlqcd {

using Notes = std::vector<std::string>;

struct Assignment {
  std::string keyword;
  std::string value;
  std::string origin;  // "hmc.input:12"

  [[noreturn]] void refuse(std::string_view reason) const;
  int integer() const;
  double real() const;
  bool yes() const;
  // The one of `choices`, separated by spaces, that the value spells in any case.
  std::string word(std::string_view choices) const;
};

struct Block {
  std::string kind;  // "Monomial"; empty for the global keywords
  std::string type;  // "CLOVERDET"
  std::string origin;
  std::vector<Assignment> assignments{};

  // A message for each keyword that is not among `known`, separated by spaces. One that tmLQCD has retired
  // gets a note instead.
  std::vector<std::string> unknown_keywords(std::string_view known, Notes& notes) const;
  void note_repeats(Notes& notes) const;

  // Each takes the last assignment to the keyword.
  const Assignment* find(std::string_view keyword) const;
  const Assignment& require(std::string_view keyword, std::string_view why) const;
  int integer(std::string_view keyword, int fallback) const;
  double real(std::string_view keyword, double fallback) const;
  bool yes(std::string_view keyword, bool fallback) const;
  std::string word(std::string_view keyword, std::string_view choices, const char* fallback) const;

  // With the line of the keyword, or that of the block if it has none such.
  std::string message(std::string_view keyword, std::string_view text) const;
  [[noreturn]] void refuse(std::string_view keyword, std::string_view reason) const;
};

struct Script {
  Block globals;
  std::vector<Block> blocks{};

  std::vector<const Block*> all(std::string_view kind) const;
};

Script parse_script(std::string_view text, const std::string& source);

std::vector<std::string> words_of(std::string_view text);

}  // namespace trefoil::config::tmlqcd
