// The option --size of the commands that read a configuration without an input.
#pragma once

#include <algorithm>
#include <optional>
#include <sstream>
#include <string>

#include "command.h"
#include "io/header.h"
#include "io/words.h"

namespace trefoil {

class StoredSize {
 public:
  Argument argument() { return {"--size", &text_, "X,Y,Z,T, for a file that holds nothing but its links"}; }

  std::optional<Extents> value() const {
    if (!text_) return std::nullopt;
    std::istringstream stream(*text_);
    Extents size{};
    for (int& extent : size) {
      std::string word;
      std::getline(stream, word, ',');
      extent = number_in<int>(word).value_or(0);
    }
    if (!stream.eof() || std::ranges::min(size) < 1 || std::ranges::max(size) > max_stored_extent) {
      throw InputError("--size takes four extents, such as 24,24,24,48");
    }
    return size;
  }

 private:
  std::optional<std::string> text_;  // not a list, which would take the names of the files after it too
};

}  // namespace trefoil
