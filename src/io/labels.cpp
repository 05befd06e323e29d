#include "io/labels.h"

#include <fmt/chrono.h>

#include "io/words.h"

namespace trefoil {

std::string date_text(std::time_t time) { return fmt::format("{:%FT%TZ}", fmt::gmtime(time)); }

std::optional<std::int64_t> number_in_name(const std::filesystem::path& path) {
  const std::string name = path.filename();
  const std::size_t before = name.find_last_not_of("0123456789");
  if (before == std::string::npos || (name[before] != '.' && name[before] != 'n')) return std::nullopt;
  return number_in<std::int64_t>(name.substr(before + 1));
}

}  // namespace trefoil
